import { canonical, mapValues, type NodeMarks, unlessEmpty } from "../common";
import { formatEndpoint, parseEndpoint } from "./addresses";
import type { KiloNode, KiloSettings } from "./args";
import { DEFAULT_KEEPALIVE } from "./defaults";

export const ANNOTATION_PREFIX = "kilo.squat.ai/";

/** The annotation behind each node setting, without the prefix. */
export const NODE_ANNOTATIONS = {
  location: "location",
  leader: "leader",
  endpoint: "force-endpoint",
  internalIp: "force-internal-ip",
  keepalive: "persistent-keepalive",
  allowedLocationIps: "allowed-location-ips",
} as const;

/** `false` on a node without the kernel module. Upstream's labeller for mixed clusters sets the same label. */
export const KERNEL_LABEL = "nkml.squat.ai/wireguard";

/**
 * The gateway's pod requires this label, so it stops as soon as the gateway is removed. Pulumi deletes its DaemonSet
 * last, and until then the ordinary pod, which needs the same host port, could never start.
 */
export const GATEWAY_LABEL = "flotilla/kilo-gateway";

/** The address in a node's `internalIp`, without its prefix length. */
export function internalAddressOf({ internalIp }: KiloNode): string | undefined {
  return internalIp === "none" ? undefined : internalIp?.split("/")[0];
}

function annotationsOf(node: KiloNode): Record<string, string> {
  const endpoint = parseEndpoint(node.endpoint ?? "");
  const values: Record<keyof typeof NODE_ANNOTATIONS, string | undefined> = {
    location: node.location,
    // Kilo looks only at whether the annotation is there.
    leader: node.leader ? "true" : undefined,
    endpoint: endpoint && formatEndpoint(endpoint),
    internalIp: node.internalIp === "none" ? "-" : node.internalIp,
    keepalive: node.keepalive?.toString(),
    allowedLocationIps: unlessEmpty(node.allowedLocationIps)?.join(","),
  };
  const given = Object.entries(canonical(values)) as [keyof typeof values, string][];
  return Object.fromEntries(given.map(([key, value]) => [`${ANNOTATION_PREFIX}${NODE_ANNOTATIONS[key]}`, value]));
}

/** The labels and annotations of each node that needs any. */
export function kiloNodeMarks({ nodes, gateway }: KiloSettings): NodeMarks {
  // Every gateway sends keepalives: without them it forgets where its NAT peers are whenever a Peer is added.
  const leading = gateway && {
    [gateway.node]: { ...nodes[gateway.node], leader: true, keepalive: gateway.keepalive ?? DEFAULT_KEEPALIVE },
  };
  const marks = mapValues<KiloNode, Required<NodeMarks[string]>>({ ...nodes, ...leading }, (node, name) => ({
    labels: {
      ...(node.wireguard && { [KERNEL_LABEL]: String(node.wireguard === "kernel") }),
      ...(name === gateway?.node && { [GATEWAY_LABEL]: "true" }),
    },
    annotations: annotationsOf(node),
  }));
  return Object.fromEntries(
    Object.entries(marks).filter(([, { labels, annotations }]) => unlessEmpty({ ...labels, ...annotations })),
  );
}
