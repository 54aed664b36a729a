import type { KubeClient, LiveObject } from "../../fleet/live/client";
import { KUBERNETES_VERSION } from "../tools/kubernetes";
import { nodeAddresses } from "./addresses";
import { AS_SANDBOX } from "./objects";
import type { ClusterSpec, NodeSpec } from "./spec";

/** Holds the node's last declaration, so that changes by hand stay until that declaration changes. */
const MADE_FROM = "flotilla-sandbox/made-from";

const NODE = { apiVersion: "v1", kind: "Node" };
const CAPACITY = { cpu: "256", memory: "2Ti", "ephemeral-storage": "10Ti", pods: "250" };

interface Node extends LiveObject {
  readonly spec: { readonly taints?: NodeSpec["taints"] };
  readonly status: { readonly conditions?: readonly { readonly type: string; readonly status: string }[] };
}

function kubeletLabels(name: string, declared: NodeSpec["labels"] = {}): Record<string, string> {
  const own = { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64" };
  return Object.fromEntries(Object.entries(own).map(([key, value]) => [key, declared[key] ?? value]));
}

/** The nodes as they are before Flotilla has run: a declared node's labels are Flotilla's to set, a pool's are not. */
export function simulatedNodes(cluster: ClusterSpec): Map<string, NodeSpec> {
  const nodes = new Map<string, NodeSpec>();
  for (const [name, { labels, taints }] of Object.entries(cluster.nodes ?? {})) {
    nodes.set(name, { labels: kubeletLabels(name, labels), taints });
  }
  for (const [pool, { labels, taints }] of Object.entries(cluster.nodePools ?? {})) {
    let name = `${pool.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-pool`;
    while (nodes.has(name)) name += "-1";
    nodes.set(name, { labels: { ...kubeletLabels(name), ...labels }, taints });
  }
  const required = cluster.requirements.flatMap((it) => (it.type === "object" && it.kind === "Node" ? it.name : []));
  for (const name of nodes.size + required.length > 0 ? required : ["node-1"]) {
    if (!nodes.has(name)) nodes.set(name, { labels: kubeletLabels(name) });
  }
  return nodes;
}

/** Makes the nodes that are missing, and updates those whose declaration has changed. None is ever removed. */
export async function provideNodes(kube: KubeClient, cluster: ClusterSpec): Promise<void> {
  const existing = new Map((await kube.list(NODE)).map((node) => [node.metadata.name, node]));
  const capacity = { ...CAPACITY, ...(cluster.gpus && { "nvidia.com/gpu": "64" }) };
  let index = existing.size;
  for (const [name, { labels, taints = [] }] of simulatedNodes(cluster)) {
    const annotations = { [MADE_FROM]: JSON.stringify({ labels, taints, capacity }) };
    const status = { capacity, allocatable: capacity };
    const before = existing.get(name)?.metadata.annotations?.[MADE_FROM];
    if (!existing.has(name)) {
      const { ip, podCidr } = nodeAddresses(cluster.network, index++);
      const addresses = [
        { type: "InternalIP", address: ip },
        { type: "Hostname", address: name },
      ];
      const node = {
        ...NODE,
        metadata: { name, labels, annotations },
        spec: { taints, podCIDR: podCidr, podCIDRs: [podCidr] },
        status: { ...status, addresses, nodeInfo: { kubeletVersion: `v${KUBERNETES_VERSION}` } },
      };
      await kube.create(node, AS_SANDBOX);
    } else if (before && before !== annotations[MADE_FROM]) {
      const dropped = Object.fromEntries(Object.keys(JSON.parse(before).labels).map((key) => [key, null]));
      const patch = { metadata: { labels: { ...dropped, ...labels }, annotations }, spec: { taints } };
      await kube.patch({ ...NODE, name }, patch, AS_SANDBOX);
      await kube.patch({ ...NODE, name, subresource: "status" }, { status }, AS_SANDBOX);
    }
  }
}

/** True once KWOK has made each of these nodes Ready, and the controller manager has lifted its taint. */
export async function nodesAreReady(kube: KubeClient, cluster: ClusterSpec): Promise<boolean> {
  const simulated = simulatedNodes(cluster);
  const nodes = ((await kube.list(NODE)) as Node[]).filter((node) => simulated.has(node.metadata.name));
  return nodes.every(
    ({ spec, status }) =>
      status.conditions?.some((condition) => condition.type === "Ready" && condition.status === "True") &&
      !spec.taints?.some((taint) => taint.key === "node.kubernetes.io/not-ready"),
  );
}
