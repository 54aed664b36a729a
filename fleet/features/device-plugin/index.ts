import { droppedWithin, IMAGES, isDamaged, type Problem, type Requirement, under } from "../../../components/common";
import {
  checkDevicePlugin,
  DevicePlugin,
  GPU_PRESENT,
  lacksConfig,
  mayAdvertise,
  requirementsOf,
  resourceNames,
} from "../../../components/device-plugin";
import { clusterPath } from "../../model";
import type { Feature } from "../feature";
import { checkChoices, choicesOf, configMarks } from "./nodes";
import { type Cluster, keys, type Stack } from "./schema";

function checkCluster(stack: Stack, cluster: Cluster): Problem[] {
  const { devicePlugin: settings, images } = cluster;
  const path = clusterPath(cluster, "devicePlugin");
  const dropped = droppedWithin(stack.dropped, path);
  return [
    ...under(path, settings ? checkDevicePlugin({ ...settings, images }, dropped) : []),
    ...(lacksConfig(dropped) ? [] : checkChoices(cluster)),
  ];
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

export const devicePlugin: Feature<typeof keys, DevicePlugin, "mesh"> = {
  title: "The device plugin",
  keys,
  images: { devicePlugin: IMAGES.devicePlugin },
  needs: ["mesh"],
  offers: {
    gpus:
      ({ dropped }) =>
      (cluster: Cluster) => {
        const settings = isDamaged(dropped, clusterPath(cluster, "devicePlugin")) ? undefined : cluster.devicePlugin;
        return settings && { names: resourceNames(settings), mayInclude: (name) => mayAdvertise(settings, name) };
      },
  },
  check: (stack) => stack.clusters.flatMap((cluster) => checkCluster(stack, cluster)),
  requirements,
  nodeMarks: (_stack, cluster) => configMarks(cluster),
  deploy({ cluster, site, name }, { mesh }) {
    if (!cluster.devicePlugin) return undefined;
    const args = { ...cluster.devicePlugin, ...site.scopeArgs };
    const component = new DevicePlugin(name, args, site.options(mesh.podNetwork(cluster)));
    return { component, outputs: { namespace: component.namespaceName, resourceNames: component.resourceNames } };
  },
};
