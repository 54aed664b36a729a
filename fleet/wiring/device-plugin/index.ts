import { type Problem, type Requirement, startsWith, under } from "../../../components/common";
import { DevicePlugin } from "../../../components/device-plugin";
import { mayAdvertise, resourceNames } from "../../../components/device-plugin/advertised";
import { GPU_PRESENT } from "../../../components/device-plugin/affinity";
import { checkDevicePlugin } from "../../../components/device-plugin/check";
import { requirementsOf } from "../../../components/device-plugin/requirements";
import type { Site } from "../../site";
import { type Cluster, clusterPath, type Stack } from "../../stack/stack";
import type { Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";
import { checkChoices, choicesOf, configMarks } from "./nodes";

/** The extended resources that the cluster's plugin will advertise, as far as the stack shows them. */
export function advertisedResources({ devicePlugin }: Cluster): string[] {
  return devicePlugin ? resourceNames(devicePlugin) : [];
}

/** Also true where the stack cannot tell: for MIG partitions that it does not list, and with a user's ConfigMap. */
export function advertises({ devicePlugin }: Cluster, resourceName: string): boolean {
  return devicePlugin !== undefined && mayAdvertise(devicePlugin, resourceName);
}

function checkCluster({ dropped }: Stack, cluster: Cluster): Problem[] {
  const path = clusterPath(cluster, "devicePlugin");
  const complete = !dropped.some((gone) => startsWith(gone, path));
  const own = cluster.devicePlugin ? checkDevicePlugin(cluster.devicePlugin, cluster.images, complete) : [];
  // A config that was left out whole may be the one that is chosen.
  const lostConfig = dropped.some(
    (gone) => startsWith(gone, path) && startsWith([...path, "configs", gone[4] ?? ""], gone),
  );
  if (!lostConfig) return [...under(path, own), ...checkChoices(cluster)];
  return under(
    path,
    own.filter((problem) => problem.path[0] !== "defaultConfig"),
  );
}

function requirements(_stack: Stack, cluster: Cluster): Requirement[] {
  const { devicePlugin, images, nodes, nodePools } = cluster;
  if (!devicePlugin) return [];
  const hosts = [...Object.values(nodes), ...Object.values(nodePools)];
  const facts = {
    labelledByHand: hosts.some(({ labels }) => labels[GPU_PRESENT] === "true"),
    chosenConfigs: choicesOf(cluster).map(({ config }) => config),
  };
  return under(clusterPath(cluster, "devicePlugin"), requirementsOf(devicePlugin, images, facts));
}

export const devicePluginFeature: Feature = {
  check: (stack) => stack.clusters.flatMap((cluster) => checkCluster(stack, cluster)),
  requirements,
  nodeMarks: (_stack, cluster) => configMarks(cluster),
};

export function deployDevicePlugins(_stack: Stack, sites: readonly Site[], mesh: Mesh): PerCluster<DevicePlugin> {
  return new Map(
    sites.flatMap((site) => {
      const { cluster } = site;
      if (!cluster.devicePlugin) return [];
      const args = { ...cluster.devicePlugin, ...site.scopeArgs };
      const component = new DevicePlugin(site.name("device-plugin"), args, site.options(mesh.podNetwork(cluster)));
      const outputs = { namespace: component.namespaceName, resourceNames: component.resourceNames };
      return [[cluster.name, { component, outputs }] as const];
    }),
  );
}
