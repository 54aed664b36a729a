import type { Problem } from "../../components/common";
import type { Cluster } from "../model";
import { warning } from "../warnings";
import { checkContainers } from "./check-containers";
import { originOf } from "./origin";
import { placements } from "./placement";
import { describeObject, podOf, type RecordedObject } from "./recording";

/** True for a DaemonSet that leaves out a node by name, and may so be left with none. */
function avoidsByName(workload: RecordedObject): boolean {
  const terms =
    podOf(workload)?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return terms.some(({ matchFields = [] }) => matchFields.some(({ operator }) => operator === "NotIn"));
}

function checkPlacement(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  const declares = Object.keys({ ...cluster.nodes, ...cluster.nodePools }).length > 0;
  return placements(cluster, objects)
    .filter(({ workload, hosts }) => declares && hosts.length === 0 && !avoidsByName(workload))
    .map(({ workload, obstacles }) =>
      warning(
        "no-node-matches",
        originOf(cluster, workload),
        [
          `${describeObject(workload.inputs)} matches no declared node or pool.`,
          ...obstacles.slice(0, 3).map((each) => `  ${each}`),
        ].join("\n"),
        "Check its nodeSelector, affinity and tolerations, or declare the node or pool that it is for.",
      ),
    );
}

/** Problems that show only once a workload's options from all levels are merged. */
export function checkPods(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  return [...objects.flatMap((object) => checkContainers(cluster, object)), ...checkPlacement(cluster, objects)];
}
