import { IMAGES, mergeOptions, type Problem, type Toleration, under, uniqueBy } from "../../../components/common";
import {
  checkNodeFeatureDiscovery,
  LABEL_PREFIX,
  NodeFeatureDiscovery,
  nodeFeatureDiscoveryRequirements,
  type Settings,
  WARNINGS,
  warning,
} from "../../../components/node-feature-discovery";
import { argumentPath, clusterPath, scopeOf } from "../../model";
import { labelsNeededBy } from "../../recording/found-labels";
import { describeObject, podOf, type RecordedObject } from "../../recording/recording";
import type { Feature } from "../feature";
import { checkRivals } from "./rival";
import { type Cluster, keys } from "./schema";

const KEY = "nodeFeatureDiscovery";

/** The plugin runs only on nodes that the worker has labelled, so the worker must get onto all of them. */
function tolerating(settings: Settings, { workloadDefaults }: Cluster, ofPlugin: readonly Toleration[]): Settings {
  const { tolerations: own = [] } = mergeOptions(workloadDefaults, settings, settings.worker);
  const tolerations = uniqueBy([...own, ...ofPlugin], ({ key, operator, value, effect }) =>
    [key, operator, value, effect].join(),
  );
  return { ...settings, worker: { ...settings.worker, tolerations } };
}

function checkPruned(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  if (!cluster.nodeFeatureDiscovery?.prune) return [];
  const users = objects.filter((object) =>
    labelsNeededBy(podOf(object) ?? {}).some((way) => way.some((key) => key.startsWith(LABEL_PREFIX))),
  );
  const cause = `This removes the labels by which ${users.map(({ inputs }) => describeObject(inputs)).join(" and ")} would find a node.`;
  const fix = "First label those nodes yourself and select by that, or remove the workload too.";
  return users.length > 0 ? [warning("nfd-pruned-label-in-use", clusterPath(cluster, KEY, "prune"), cause, fix)] : [];
}

export const nodeFeatureDiscovery: Feature<typeof keys, NodeFeatureDiscovery, "mesh" | "gpus"> = {
  title: "Node Feature Discovery",
  keys,
  images: { nodeFeatureDiscovery: IMAGES.nodeFeatureDiscovery },
  warnings: WARNINGS,
  needs: ["mesh", "gpus"],
  check: ({ clusters }) =>
    clusters.flatMap((cluster) => {
      const { nodeFeatureDiscovery: settings, images } = cluster;
      const problems = settings ? checkNodeFeatureDiscovery({ ...settings, images }) : [];
      return under((path) => argumentPath(cluster, KEY, path), problems);
    }),
  checkObjects: (_stack, cluster, objects) => checkPruned(cluster, objects),
  checkServer: (stack, cluster, { client }) => checkRivals(stack, cluster, client),
  requirements(_stack, cluster) {
    const settings = cluster.nodeFeatureDiscovery;
    return under(
      clusterPath(cluster, KEY),
      settings ? nodeFeatureDiscoveryRequirements({ ...settings, ...scopeOf(cluster) }) : [],
    );
  },
  deploy({ cluster, site, name }, { mesh, gpus }) {
    if (!cluster.nodeFeatureDiscovery) return undefined;
    const args = {
      ...tolerating(cluster.nodeFeatureDiscovery, cluster, gpus(cluster)?.tolerations ?? []),
      ...site.scopeArgs,
    };
    const component = new NodeFeatureDiscovery(name, args, site.options(mesh.podNetwork(cluster)));
    return { component, outputs: { namespace: component.namespaceName, gpuLabels: component.gpuLabels } };
  },
};
