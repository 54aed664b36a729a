import {
  droppedWithin,
  IMAGES,
  isDamaged,
  type Path,
  type Problem,
  type Requirement,
  under,
} from "../../../components/common";
import {
  checkDevicePlugin,
  DevicePlugin,
  deployedDaemons,
  GPU_PRESENT,
  lacksConfig,
  mayAdvertise,
  NFD,
  requirementsOf,
  resourceNames,
  WARNINGS,
  warning,
} from "../../../components/device-plugin";
import { argumentPath, clusterPath, scopeOf } from "../../model";
import type { Feature } from "../feature";
import type { Offers } from "../offers";
import { checkChoices, choicesOf, configMarks } from "./nodes";
import { checkOperator } from "./operator";
import { type Cluster, keys, type Stack } from "./schema";

/** k3s leaves runc as the default runtime, and offers NVIDIA's as a RuntimeClass. */
function checkRuntime({ devicePlugin, workloadDefaults }: Cluster, distribution: string | undefined): Problem[] {
  const daemons = devicePlugin && distribution === "k3s" ? deployedDaemons(devicePlugin, workloadDefaults) : [];
  const programs = daemons.filter(({ options }) => !options.runtimeClassName).map(({ program }) => program);
  if (programs.length === 0) return [];
  const cause = `This cluster runs k3s, under whose default runtime ${programs.join(" and ")} would find no GPU.`;
  const fix = "Set runtimeClassName: nvidia, unless you have made that runtime the default on every GPU node.";
  return [warning("device-plugin-no-runtime-class", ["runtimeClassName"], cause, fix)];
}

function checkCluster(stack: Stack, cluster: Cluster, distribution: string | undefined): Problem[] {
  const { devicePlugin: settings, images, workloadDefaults } = cluster;
  const dropped = droppedWithin(stack.dropped, clusterPath(cluster, "devicePlugin"));
  const placeOf = (path: Path): Path => argumentPath(cluster, "devicePlugin", path);
  return [
    ...under(placeOf, settings ? checkDevicePlugin({ ...settings, images, workloadDefaults }, dropped) : []),
    ...under(placeOf, dropped.length === 0 ? checkRuntime(cluster, distribution) : []),
    ...(lacksConfig(dropped) ? [] : checkChoices(cluster)),
  ];
}

function gpusOf({ dropped }: Stack, cluster: Cluster): ReturnType<Offers["gpus"]> {
  const settings = cluster.devicePlugin;
  if (!settings || isDamaged(dropped, clusterPath(cluster, "devicePlugin"))) return undefined;
  const daemons = deployedDaemons(settings, cluster.workloadDefaults);
  const names = new Map(daemons.map(({ daemon, name }) => [daemon, name]));
  return {
    names: resourceNames(settings),
    mayInclude: (name, labels) => mayAdvertise(settings, name, labels),
    tolerations: daemons.flatMap(({ options }) => options.tolerations ?? []),
    advertisedBy: names.get("plugin"),
    labelledBy: names.get("gfd"),
  };
}

function requirements(_stack: Stack, cluster: Cluster): Requirement[] {
  const { devicePlugin, workloadDefaults, nodes, nodePools } = cluster;
  const { images } = scopeOf(cluster);
  if (!devicePlugin) return [];
  const hosts = [...Object.values(nodes), ...Object.values(nodePools)];
  const facts = {
    labelledByHand: hosts.some(({ labels }) => labels[GPU_PRESENT] === "true"),
    chosenConfigs: choicesOf(cluster).map(({ config }) => config),
  };
  const all = requirementsOf({ ...devicePlugin, images, workloadDefaults }, facts).map((each) =>
    each.partOf === NFD
      ? { ...each, fix: `To let the stack install it, add nodeFeatureDiscovery: {} to this cluster.\n${each.fix}` }
      : each,
  );
  return under(clusterPath(cluster, "devicePlugin"), all);
}

export const devicePlugin: Feature<typeof keys, DevicePlugin, "mesh" | "distribution"> = {
  title: "The device plugin",
  keys,
  images: { devicePlugin: IMAGES.devicePlugin },
  warnings: WARNINGS,
  needs: ["mesh", "distribution"],
  offers: { gpus: (stack) => (cluster: Cluster) => gpusOf(stack, cluster) },
  check: (stack, { distribution }) =>
    stack.clusters.flatMap((cluster) => checkCluster(stack, cluster, distribution(cluster))),
  checkServer: (_stack, cluster, { client }) => checkOperator(cluster, client),
  requirements,
  nodeMarks: (_stack, cluster) => configMarks(cluster),
  deploy({ cluster, site, name }, { mesh }) {
    if (!cluster.devicePlugin) return undefined;
    const args = { ...cluster.devicePlugin, ...site.scopeArgs };
    const component = new DevicePlugin(name, args, site.options(mesh.podNetwork(cluster)));
    return { component, outputs: { namespace: component.namespaceName, resourceNames: component.resourceNames } };
  },
};
