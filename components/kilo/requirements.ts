import { parseArgs, type Requirement, requireData, requireObject, valueAt } from "../common";
import { type KiloMeshArgs, type KiloSettings, kiloMeshArgs } from "./args";
import { SYSTEM_NAMESPACE } from "./defaults";
import { kubeconfigSource } from "./kubeconfig";
import { COMPARE_NODES, faultOfNode } from "./live-node";
import { namespaceRequirements } from "./namespace";
import { kiloNodeMarks } from "./nodes";
import type { WARNINGS } from "./warnings";

export const POD_MONITOR_API = { apiVersion: "monitoring.coreos.com/v1", kind: "PodMonitor" } as const;

const POD_MONITOR: Requirement = {
  type: "api",
  ...POD_MONITOR_API,
  reason: "Kilo's metrics are to be scraped through one",
  fix: "Install the Prometheus Operator, or remove kilo.metrics.podMonitor.",
  path: ["metrics", "podMonitor"],
};

function kubeconfigRequirements(settings: KiloSettings): Requirement[] {
  const source = kubeconfigSource(settings);
  if (!source || !("configMap" in source)) return [];
  const need = {
    reason: `Kilo on ${settings.distribution} reads the API server's address from it`,
    fix: "Correct kilo.distribution, or set kilo.inClusterConfig: true.",
    path: ["distribution"],
  };
  return [requireData("ConfigMap", { namespace: SYSTEM_NAMESPACE, name: source.configMap, keys: [source.key] }, need)];
}

/** Cilium may live in any namespace, so a config that is not found is only a warning. */
function ciliumRequirements(): Requirement[] {
  const config = { namespace: SYSTEM_NAMESPACE, name: "cilium-config" };
  return [
    requireData("ConfigMap", config, {
      optional: true,
      code: "kilo-cilium-unchecked" satisfies keyof typeof WARNINGS,
      reason: "only it shows whether Cilium takes pod addresses from each node's podCIDR, as Kilo needs",
      fix: "If Cilium runs in another namespace, see that its cilium-config has ipam: kubernetes. If it does not run, correct kilo.cni.",
      path: ["cni"],
      standIn: { data: { ipam: "kubernetes" } },
    }),
    requireData("ConfigMap", config, {
      ifPresent: true,
      reason: "Kilo routes each node's podCIDR, which Cilium follows only with ipam: kubernetes",
      fix: "Install Cilium with ipam.mode=kubernetes. A change of mode cuts off the pods that are running.",
      path: ["cni"],
      inspect(object) {
        const mode = valueAt(object, ["data", "ipam"]) ?? "cluster-pool";
        return mode === "kubernetes" ? undefined : `has the ipam mode ${mode}`;
      },
    }),
  ];
}

function nodeRequirement(settings: KiloSettings, name: string): Requirement {
  return requireObject("v1", "Node", name, {
    reason: name === settings.gateway?.node ? "it is Kilo's gateway" : "the stack declares it",
    fix: COMPARE_NODES,
    path: Object.hasOwn(settings.nodes, name) ? ["nodes", name] : ["gateway", "node"],
    inspect: (node) => faultOfNode(settings, name, node),
  });
}

/** What a `KiloMesh` expects of its cluster. The paths start at the component's arguments. */
export function kiloRequirements(args: KiloMeshArgs): Requirement[] {
  const settings = parseArgs("KiloMesh", kiloMeshArgs, args);
  const nodes = Object.keys({ ...settings.nodes, ...kiloNodeMarks(settings) });
  return [
    ...namespaceRequirements(settings),
    ...kubeconfigRequirements(settings),
    ...(settings.cni === "cilium" ? ciliumRequirements() : []),
    ...nodes.map((name) => nodeRequirement(settings, name)),
    ...(settings.metrics.podMonitor ? [POD_MONITOR] : []),
  ];
}
