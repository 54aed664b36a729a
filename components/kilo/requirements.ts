import { type Requirement, requireData, valueAt } from "../common";
import { overlap, rangeOf } from "./addresses";
import { type KiloMeshArgs, type KiloSettings, kiloMeshArgs } from "./args";
import { kubeconfigSource, NAMESPACE } from "./flavours";
import { kiloNodeMarks } from "./nodes";

export const POD_MONITOR_API = { apiVersion: "monitoring.coreos.com/v1", kind: "PodMonitor" } as const;

function kubeconfigRequirements(settings: KiloSettings): Requirement[] {
  const source = kubeconfigSource(settings);
  if (!source || !("configMap" in source)) return [];
  return [
    requireData(
      "ConfigMap",
      { namespace: NAMESPACE, name: source.configMap, keys: [source.key] },
      {
        reason: `Kilo on ${settings.distribution} reads the API server's address from it`,
        fix: "Correct kilo.distribution, or set kilo.inClusterConfig: true.",
        path: ["distribution"],
      },
    ),
  ];
}

/** What only the live node shows, and would leave the mesh up but of no use. */
function faultOfNode({ gateway, cni, network }: KiloSettings, name: string, node: unknown): string | undefined {
  const annotation = (key: string): unknown => valueAt(node, ["metadata", "annotations", key]);
  const backend = annotation("flannel.alpha.coreos.com/backend-type");
  if (cni === "flannel" && backend !== undefined && backend !== "vxlan") {
    return `runs Flannel's ${backend} backend, while Kilo works with vxlan alone`;
  }
  if (name !== gateway?.node) return undefined;
  const pods = valueAt(node, ["spec", "podCIDR"]);
  if (typeof pods === "string" && network.podCidr && !pods.includes(":")) {
    if (!overlap(rangeOf(pods), rangeOf(network.podCidr))) return `has its pods in ${pods}, outside network.podCidr`;
  }
  return undefined;
}

/** The paths start at the component's arguments. */
export function kiloRequirements(args: KiloMeshArgs): Requirement[] {
  const settings = kiloMeshArgs.parse(args);
  const nodes = Object.keys(kiloNodeMarks(settings)).map((name): Requirement => {
    const isGateway = name === settings.gateway?.node;
    return {
      type: "object",
      apiVersion: "v1",
      kind: "Node",
      name,
      reason: isGateway ? "it is Kilo's gateway" : "the stack has Kilo settings for it",
      fix: "Compare the stack with: kubectl --context CONTEXT describe nodes",
      path: isGateway ? ["gateway", "node"] : ["nodes", name],
      inspect: (node) => faultOfNode(settings, name, node),
    };
  });
  const podMonitor: Requirement = {
    type: "api",
    ...POD_MONITOR_API,
    reason: "Kilo's metrics are to be scraped through one",
    fix: "Install the Prometheus Operator, or remove kilo.metrics.podMonitor.",
    path: ["metrics", "podMonitor"],
  };
  return [...kubeconfigRequirements(settings), ...nodes, ...(settings.metrics.podMonitor ? [podMonitor] : [])];
}
