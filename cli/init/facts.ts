import { parse } from "yaml";
import { cidr, type Taint, valueAt } from "../../components/common";
import type { KubeClient, LiveObject } from "../../fleet/live/client";
import { uidOf } from "../../fleet/live/identity";

export interface NodeFacts {
  readonly name: string;
  readonly taints: readonly Taint[];
  readonly address: string | undefined;
}

/** Settings read from a cluster. One that cannot be found there is undefined, never guessed. */
export interface ClusterFacts {
  readonly uid: string;
  readonly podCidr: string | undefined;
  readonly serviceCidr: string | undefined;
  readonly distribution: string | undefined;
  readonly cni: string | undefined;
  readonly nodes: readonly NodeFacts[];
}

const K3S_POD_CIDR = "10.42.0.0/16";
/** Kubernetes sets and lifts these as a node's health changes. */
const TEMPORARY_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\//;

/** A dual-stack cluster lists one range for each family. */
function firstIPv4(...lists: unknown[]): string | undefined {
  return lists
    .flatMap((list) => String(list).split(","))
    .map((range) => range.trim())
    .find((range) => cidr.safeParse(range).success);
}

/** k3s servers publish their arguments. Without the flag, the range is k3s's default. */
function k3sPodCidr(nodes: readonly LiveObject[]): string | undefined {
  const args = nodes
    .map(({ metadata }) => JSON.parse(metadata.annotations?.["k3s.io/node-args"] ?? "[]") as string[])
    .find(([command]) => command === "server")
    ?.flatMap((arg) => arg.split("="));
  return args && (args.includes("--cluster-cidr") ? args[args.indexOf("--cluster-cidr") + 1] : K3S_POD_CIDR);
}

function nodeFacts(node: LiveObject): NodeFacts {
  const taints = (valueAt(node, ["spec", "taints"]) ?? []) as Taint[];
  const addresses = (valueAt(node, ["status", "addresses"]) ?? []) as { type: string; address: string }[];
  return {
    name: node.metadata.name,
    taints: taints
      .filter(({ key }) => !TEMPORARY_TAINT.test(key))
      .map(({ key, value, effect }) => ({ key, value, effect })),
    address: addresses.find(({ type }) => type === "InternalIP")?.address,
  };
}

function firstTrue(signs: Record<string, unknown>): string | undefined {
  return Object.keys(signs).find((name) => signs[name]);
}

export async function readFacts(client: KubeClient): Promise<ClusterFacts> {
  const setting = async (name: string, key: string): Promise<unknown> => {
    const configMap = await client.get({ apiVersion: "v1", kind: "ConfigMap", namespace: "kube-system", name });
    const text = valueAt(configMap, ["data", key]);
    return typeof text === "string" ? parse(text) : undefined;
  };
  const [uid, version, nodes, services, kubeadm, proxy, typhoon, cilium] = await Promise.all([
    uidOf(client),
    client.version(),
    client.list({ apiVersion: "v1", kind: "Node" }),
    client.get({ apiVersion: "networking.k8s.io/v1", kind: "ServiceCIDR", name: "kubernetes" }),
    setting("kubeadm-config", "ClusterConfiguration"),
    setting("kube-proxy", "config.conf"),
    setting("kubeconfig-in-cluster", "kubeconfig"),
    client.serves({ apiVersion: "cilium.io/v2", kind: "CiliumNode" }),
  ]);
  const annotated = (key: string): boolean => nodes.some(({ metadata }) => metadata.annotations?.[key]);
  return {
    uid,
    podCidr: firstIPv4(
      valueAt(kubeadm, ["networking", "podSubnet"]),
      valueAt(proxy, ["clusterCIDR"]),
      k3sPodCidr(nodes),
    ),
    serviceCidr: firstIPv4(valueAt(services, ["spec", "cidrs"]), valueAt(kubeadm, ["networking", "serviceSubnet"])),
    distribution: firstTrue({ k3s: version.includes("+k3s") || annotated("k3s.io/node-args"), kubeadm, typhoon }),
    cni: firstTrue({ cilium, flannel: annotated("flannel.alpha.coreos.com/backend-type") }),
    nodes: nodes.map(nodeFacts),
  };
}
