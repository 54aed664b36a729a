import { isIP } from "node:net";
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { CrdSpec, Path } from "../common";
import { type Endpoint, parseEndpoint } from "./addresses";
import type { ADVERTISABLE, Gateway, KiloSettings, PeerSettings } from "./args";
import { DEFAULT_ADVERTISE, DEFAULT_KEEPALIVE } from "./defaults";

const GROUP = "kilo.squat.ai";
const VERSION = "v1alpha1";

export const PEER_API = { apiVersion: `${GROUP}/${VERSION}`, kind: "Peer" } as const;
export const PEER_CRD_NAME = `peers.${GROUP}`;

/** On a Peer that stands for a linked cluster. Its value is that cluster's id. */
export const LINK_LABEL = "flotilla/linked-cluster";

/**
 * The discard port, for a peer that cannot be dialled. `kg` stops comparing its device at a peer with no endpoint, and
 * so misses edits to it and to all that sort after it. The real address takes over at the first handshake.
 */
export const NO_ENDPOINT: Endpoint = { host: "127.0.0.1", port: 9 };

export interface PeerSpec {
  readonly publicKey: pulumi.Input<string>;
  readonly allowedIPs: readonly string[];
  readonly endpoint: { readonly dnsOrIP: { readonly ip?: string; readonly dns?: string }; readonly port: number };
  readonly persistentKeepalive?: number;
}

export function peerSpec({ publicKey, allowedIps, endpoint, keepalive }: PeerSettings): PeerSpec {
  const { host, port } = parseEndpoint(endpoint ?? "") ?? NO_ENDPOINT;
  return {
    publicKey,
    allowedIPs: allowedIps,
    endpoint: { dnsOrIP: isIP(host) ? { ip: host } : { dns: host }, port },
    // This does not make Kilo send keepalives. Above 0, it lets the peer's address differ from `endpoint`.
    persistentKeepalive: keepalive ?? (endpoint === undefined ? DEFAULT_KEEPALIVE : undefined),
  };
}

export type RangeKind = "wireguard" | (typeof ADVERTISABLE)[number];

interface NetworkRange {
  readonly kind: RangeKind;
  readonly cidr: string;
  readonly path: Path;
}

export function networkRanges(network: KiloSettings["network"]): NetworkRange[] {
  const { podCidr, serviceCidr, wireguardCidr, nodeCidrs = [] } = network;
  const range = (kind: RangeKind, cidr: string | undefined, ...path: Path): NetworkRange[] =>
    cidr === undefined ? [] : [{ kind, cidr, path: ["network", ...path] }];
  return [
    ...range("wireguard", wireguardCidr, "wireguardCidr"),
    ...range("pods", podCidr, "podCidr"),
    ...range("services", serviceCidr, "serviceCidr"),
    ...nodeCidrs.flatMap((cidr, index) => range("nodes", cidr, "nodeCidrs", index)),
  ];
}

/** The WireGuard range always is advertised, because Flannel gives a pod's packets the gateway's address. */
export function advertises({ advertise }: KiloSettings, kind: RangeKind): boolean {
  return kind === "wireguard" || (advertise ?? DEFAULT_ADVERTISE).includes(kind);
}

export function advertisedRanges(settings: KiloSettings): NetworkRange[] {
  return networkRanges(settings.network).filter(({ kind }) => advertises(settings, kind));
}

/** Behind a port-forward, what the gateway sends first comes from a port other than its endpoint's. */
export function keepaliveAsPeer({ listenPort }: KiloSettings, { endpoint, keepalive }: Gateway): number | undefined {
  const forwarded = parseEndpoint(endpoint ?? "")?.port !== listenPort;
  return keepalive ?? (forwarded ? DEFAULT_KEEPALIVE : undefined);
}

/** A gateway as the clusters linked to it see it. */
export function gatewayAsPeer(settings: KiloSettings, gateway: Gateway, publicKey: pulumi.Input<string>): PeerSettings {
  return {
    publicKey,
    allowedIps: advertisedRanges(settings).map(({ cidr }) => cidr),
    endpoint: gateway.endpoint,
    keepalive: keepaliveAsPeer(settings, gateway),
  };
}

type Schema = k8s.types.input.apiextensions.v1.JSONSchemaProps;

const TEXT: Schema = { type: "string" };

function object(properties: Record<string, Schema>, required?: string[]): Schema {
  return { type: "object", properties, required };
}

const ENDPOINT = object({ dnsOrIP: object({ dns: TEXT, ip: TEXT }), port: { type: "integer", format: "int32" } }, [
  "dnsOrIP",
  "port",
]);

const SPEC_FIELDS = {
  allowedIPs: { type: "array", items: TEXT },
  endpoint: ENDPOINT,
  persistentKeepalive: { type: "integer" },
  presharedKey: TEXT,
  publicKey: TEXT,
};

/** It accepts every Peer that upstream's CRD does, so that Peers made by hand stay valid. */
export const PEER_CRD: CrdSpec = {
  group: GROUP,
  scope: "Cluster",
  names: { kind: "Peer", listKind: "PeerList", plural: "peers", singular: "peer" },
  versions: [
    {
      name: VERSION,
      served: true,
      storage: true,
      additionalPrinterColumns: [
        { name: "Allowed IPs", type: "string", jsonPath: ".spec.allowedIPs" },
        { name: "Public key", type: "string", jsonPath: ".spec.publicKey" },
      ],
      schema: { openAPIV3Schema: object({ spec: object(SPEC_FIELDS, ["allowedIPs", "publicKey"]) }, ["spec"]) },
    },
  ],
};
