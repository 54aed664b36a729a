import { parseArgs, type Requirement, requireData, requireObject, valueAt } from "../common";
import { overlap, rangeOf } from "./addresses";
import { type Gateway, type KiloMeshArgs, type KiloSettings, kiloMeshArgs } from "./args";
import { kubeconfigSource, NAMESPACE } from "./flavours";
import { ANNOTATION_PREFIX, kiloNodeMarks, NODE_ANNOTATIONS } from "./nodes";

export const POD_MONITOR_API = { apiVersion: "monitoring.coreos.com/v1", kind: "PodMonitor" } as const;

function kubeconfigRequirements(settings: KiloSettings): Requirement[] {
  const source = kubeconfigSource(settings);
  if (!source || !("configMap" in source)) return [];
  const need = {
    reason: `Kilo on ${settings.distribution} reads the API server's address from it`,
    fix: "Correct kilo.distribution, or set kilo.inClusterConfig: true.",
    path: ["distribution"],
  };
  return [requireData("ConfigMap", { namespace: NAMESPACE, name: source.configMap, keys: [source.key] }, need)];
}

/** Flotilla's own annotations follow the stack, so only those that somebody else has set can be in the way. */
function foreignAnnotation(node: unknown, key: string): unknown {
  const entries = (valueAt(node, ["metadata", "managedFields"]) ?? []) as readonly { manager: string }[];
  const owners = entries.filter((entry) => valueAt(entry, ["fieldsV1", "f:metadata", "f:annotations", `f:${key}`]));
  const ours = owners.length > 0 && owners.every(({ manager }) => manager.startsWith("flotilla/"));
  return ours ? undefined : valueAt(node, ["metadata", "annotations", key]);
}

/** An annotation from an earlier installation that would take the links away from the gateway. */
function leftover(
  { listenPort, nodes }: KiloSettings,
  gateway: Gateway,
  name: string,
  node: unknown,
): string | undefined {
  const harmful: Partial<Record<keyof typeof NODE_ANNOTATIONS, (value: string) => boolean>> = {
    location: (value) => value !== "",
    leader: () => name !== gateway.node,
    endpoint: (value) => name === gateway.node && !value.endsWith(`:${listenPort}`),
    internalIp: (value) => ["", "-"].includes(value) && Object.keys(nodes).length > 1,
  };
  for (const [setting, isHarmful] of Object.entries(harmful)) {
    const key = ANNOTATION_PREFIX + NODE_ANNOTATIONS[setting as keyof typeof harmful];
    const value = foreignAnnotation(node, key);
    if (typeof value === "string" && isHarmful(value)) return key;
  }
  return undefined;
}

/** A fault that only the live node shows. With it, Kilo's pods would run but carry no traffic. */
function faultOfNode(settings: KiloSettings, name: string, node: unknown): string | undefined {
  const { gateway, cni, network } = settings;
  const backend = valueAt(node, ["metadata", "annotations", "flannel.alpha.coreos.com/backend-type"]);
  if (cni === "flannel" && backend !== undefined && backend !== "vxlan") {
    return `runs Flannel's ${backend} backend, while Kilo works with vxlan alone`;
  }
  if (!gateway) return undefined;
  const pods = valueAt(node, ["spec", "podCIDR"]);
  if (typeof pods === "string" && network.podCidr && !pods.includes(":")) {
    if (!overlap(rangeOf(pods), rangeOf(network.podCidr))) return `has its pods in ${pods}, outside network.podCidr`;
  }
  const key = leftover(settings, gateway, name, node);
  return key && `has the annotation ${key}, which would break the gateway's links until it is removed`;
}

/** What a `KiloMesh` expects of its cluster. The paths start at the component's arguments. */
export function kiloRequirements(args: KiloMeshArgs): Requirement[] {
  const settings = parseArgs("KiloMesh", kiloMeshArgs, args);
  const names = Object.keys({ ...settings.nodes, ...kiloNodeMarks(settings) });
  const nodes = names.map((name) =>
    requireObject("v1", "Node", name, {
      reason: name === settings.gateway?.node ? "it is Kilo's gateway" : "the stack declares it",
      fix: "Compare the stack with: kubectl --context CONTEXT get nodes --output yaml",
      path: Object.hasOwn(settings.nodes, name) ? ["nodes", name] : ["gateway", "node"],
      inspect: (node) => faultOfNode(settings, name, node),
    }),
  );
  const podMonitor: Requirement = {
    type: "api",
    ...POD_MONITOR_API,
    reason: "Kilo's metrics are to be scraped through one",
    fix: "Install the Prometheus Operator, or remove kilo.metrics.podMonitor.",
    path: ["metrics", "podMonitor"],
  };
  return [...kubeconfigRequirements(settings), ...nodes, ...(settings.metrics.podMonitor ? [podMonitor] : [])];
}
