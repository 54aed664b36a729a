import ipaddr from "ipaddr.js";
import { z } from "zod";
import {
  cidr,
  dnsLabel,
  dnsSubdomain,
  generationArg,
  input,
  labelKey,
  labels,
  matching,
  port,
  type Rotation,
  refusal,
  scalarText,
  scopeShape,
  withDefault,
  workloadShape,
} from "../common";
import { isRemote, parseEndpoint } from "./addresses";
import {
  CNI_DEFAULTS,
  DEFAULT_ADVERTISE,
  DEFAULT_KEEPALIVE,
  DEFAULT_SUBNET,
  DEFAULT_TOPOLOGY_LABEL,
  KUBELET_ADDRESS,
  SYSTEM_NAMESPACE,
} from "./defaults";

const endpoint = z.string().superRefine((text, context) => {
  const host = parseEndpoint(text)?.host;
  if (host === undefined) {
    const fix = 'Write it as "198.51.100.10:51820", "vpn.example.com:51820" or "[2001:db8::1]:51820".';
    context.addIssue(refusal("This is not a host with a port.", fix));
  } else if (!isRemote(host)) {
    context.addIssue(refusal(`No other machine can dial ${host}.`, "Give the address at which others reach it."));
  }
});

function byCni(text: string, key: keyof typeof CNI_DEFAULTS.cilium): string {
  return withDefault(text, CNI_DEFAULTS.flannel[key], CNI_DEFAULTS.cilium[key], "with Cilium");
}

const keepalive = z.int().min(0).max(65535);

const wireguardKey = matching(
  "(?!A{43})[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=",
  "a WireGuard key",
  "Give the 44 characters that wg prints.",
);

const internalIp = z
  .string()
  // Kilo's own spellings.
  .overwrite((text) => (text === "-" || text === "" ? "none" : text))
  .refine(
    (text) => text === "none" || ipaddr.IPv4.isValidCIDRFourPartDecimal(text),
    refusal("This is not an address with its prefix length.", 'Write it as 192.168.1.10/24, or as "none".'),
  );

export const kiloNode = z.strictObject({
  location: scalarText().optional().describe("Its location, in place of the value of `topologyLabel`."),
  leader: z.boolean().optional().describe("Prefer this node as the one that holds its location's tunnels."),
  endpoint: endpoint.optional().describe("Where other locations dial it, as `host:port`. It listens on that port."),
  internalIp: internalIp
    .optional()
    .describe("Its private address, as `192.168.1.10/24`. `none` or `-` makes the node a location of its own."),
  keepalive: keepalive.optional().describe("Seconds between its keepalives, for a node behind NAT."),
  allowedLocationIps: z
    .array(cidr)
    .optional()
    .describe("Further ranges that other locations reach through this node's location."),
  wireguard: z
    .enum(["kernel", "userspace"])
    .optional()
    .describe("Which WireGuard it runs, where the cluster's is `mixed`. `kernel` unless its label says otherwise."),
});

const routedRange = cidr.refine(
  (text) => text !== "0.0.0.0/0",
  refusal("0.0.0.0/0 would take over the nodes' default route.", "List the peer's own addresses, such as 10.5.0.1/32."),
);

const peer = z.strictObject({
  publicKey: input(wireguardKey).describe("Its WireGuard public key."),
  allowedIps: z.array(routedRange).min(1).describe("The ranges that it sends from, and that the cluster routes to it."),
  endpoint: endpoint.optional().describe("Where to dial it, as `host:port`. Leave it out for a laptop or behind NAT."),
  keepalive: keepalive
    .optional()
    .describe(
      withDefault(
        "Seconds between its keepalives. Above 0 its address may change.",
        0,
        DEFAULT_KEEPALIVE,
        "with no endpoint",
      ),
    ),
});

export const gatewayShape = {
  node: dnsSubdomain.describe("The node that holds the cluster's key and its tunnels."),
  endpoint: endpoint.optional().describe("Where other clusters dial it, as `host:port`. Leave it out behind NAT."),
  keepalive: keepalive
    .optional()
    .describe(
      withDefault("Seconds between its keepalives. If set above 0, its address may change.", DEFAULT_KEEPALIVE),
    ),
};

const metrics = z.strictObject({
  port: port.default(1107).describe("The TCP port of `kg`'s metrics, health check and profiler, which need no login."),
  loopbackOnly: z.boolean().default(false).describe("Listen on 127.0.0.1, and not on the node's address."),
  podMonitor: z
    .strictObject({
      intervalSeconds: z.int().min(1).default(15).describe("Seconds between scrapes."),
      labels: labels.default({}).describe("The labels by which Prometheus selects its monitors."),
    })
    .optional()
    .describe("Adds a PodMonitor for the Prometheus Operator."),
});

export const ADVERTISABLE = ["pods", "services", "nodes"] as const;

/** What a stack file has under a cluster's `kilo`, as far as the component takes it unchanged. */
export const kiloShape = {
  namespace: dnsLabel.default(SYSTEM_NAMESPACE).describe("Where it runs. A change stops Kilo on all nodes at once."),
  createNamespace: z
    .boolean()
    .optional()
    .describe("False leaves the namespace to you. `default` and `kube-*` are never created."),
  distribution: z
    .enum(["kubeadm", "k3s", "typhoon", "bootkube"])
    .default("kubeadm")
    .describe("How the cluster was installed. It decides where the kubeconfig and the CNI config are."),
  cni: z
    .enum(["flannel", "cilium", "kilo"])
    .default("flannel")
    .describe("The cluster's pod network. `kilo` installs Kilo as that, and disables each node's other CNI config."),
  wireguard: z
    .enum(["kernel", "userspace", "mixed"])
    .default("kernel")
    .describe("Which WireGuard the nodes run. With `mixed`, each node says."),
  inClusterConfig: z
    .boolean()
    .optional()
    .describe(
      "Reach the API server by its Service, not a kubeconfig. By default true with Cilium, but on k3s only in one location.",
    ),
  advertise: z
    .array(z.enum(ADVERTISABLE))
    .optional()
    .describe(withDefault("What linked clusters route here, besides the WireGuard range.", DEFAULT_ADVERTISE)),
  peers: z.record(dnsSubdomain, peer).default({}).describe("Laptops and outside networks, by name."),
  listenPort: port.default(51820).describe("WireGuard's UDP port on the nodes. A forwarded endpoint may have another."),
  interface: matching(
    "[A-Za-z0-9][-\\w.]{0,14}",
    "an interface's name",
    "Use at most 15 letters, digits, hyphens, underscores and dots.",
  )
    .default("kilo0")
    .describe("The WireGuard interface's name."),
  mtu: z
    .union(
      [z.int().min(576).max(65535), z.literal("auto")],
      refusal("This is not an MTU.", "Write auto, or a number of bytes without quotes, such as 1420."),
    )
    .optional()
    .describe("That interface's MTU. `auto`, the default, is the uplink's less 80."),
  granularity: z
    .enum(["location", "full"])
    .default("location")
    .describe("Whether tunnels join locations, or every pair of nodes."),
  topologyLabel: labelKey
    .optional()
    .describe(withDefault("The node label that names locations.", DEFAULT_TOPOLOGY_LABEL)),
  encapsulate: z
    .enum(["always", "crosssubnet", "never"])
    .optional()
    .describe(byCni("When packets within a location are wrapped.", "encapsulate")),
  internalCidrs: z
    .array(z.union([cidr, z.literal(KUBELET_ADDRESS)]))
    .min(1)
    .optional()
    .describe(
      `Where to look for a node's private address. \`${KUBELET_ADDRESS}\`, the default with Flannel and Cilium, is the kubelet's.`,
    ),
  prioritisePrivateAddresses: z.boolean().default(false).describe("Dial other locations at their private addresses."),
  iptablesForwardRules: z
    .boolean()
    .default(false)
    .describe("Accept pod traffic in the FORWARD chain, for nodes that drop by default. Only with `cni: kilo`."),
  resyncSeconds: z.int().min(1).default(30).describe("Seconds between `kg`'s reconciliations."),
  cleanUp: z.boolean().default(true).describe("Remove routes and firewall rules when `kg` stops."),
  cleanUpInterface: z.boolean().optional().describe(byCni("Remove the interface too.", "cleanUpInterface")),
  logLevel: z
    .enum(["all", "debug", "info", "warn", "error", "none"])
    .default("info")
    .describe("`debug` and `all` print the node's private key, so they are refused with a gateway."),
  metrics: metrics.prefault({}).describe("Where `kg` serves its metrics, and who scrapes them."),
  ...workloadShape,
};

export const kiloMeshArgs = z.strictObject({
  ...kiloShape,
  gateway: z
    .strictObject({
      ...gatewayShape,
      generation: generationArg.describe("Raise it to rotate the generated key."),
      privateKey: input(wireguardKey).optional().describe("A key to use in place of a generated one."),
    })
    .optional()
    .describe("Makes the cluster one location with a known key, so that other clusters can be linked to it."),
  network: z
    .strictObject({
      podCidr: cidr.optional().describe("The range of all pods."),
      serviceCidr: cidr.optional().describe("The range of all Services."),
      wireguardCidr: cidr.optional().describe(withDefault("A free range for WireGuard addresses.", DEFAULT_SUBNET)),
      nodeCidrs: z.array(cidr).optional().describe("The ranges of the nodes' private addresses."),
    })
    .prefault({})
    .describe("The cluster's address ranges. A gateway needs the first three."),
  nodes: z.record(dnsSubdomain, kiloNode).default({}).describe("Settings of nodes that exist, by name."),
  patchNodes: z
    .boolean()
    .default(true)
    .describe("Whether the component labels and annotates nodes. A fleet turns it off, and patches each node once."),
  ...scopeShape,
});

/** The gateway's generated key. */
export function rotationOf({ generation }: Gateway): Rotation {
  return { credential: "wireguard", generation };
}

export type KiloMeshArgs = z.input<typeof kiloMeshArgs>;
export type KiloSettings = z.output<typeof kiloMeshArgs>;
export type KiloNode = z.output<typeof kiloNode>;
export type Gateway = NonNullable<KiloSettings["gateway"]>;
export type PeerSettings = z.output<typeof peer>;
