import type { Problem } from "../../components/common";
import type { Cluster } from "../model";
import { warning } from "../warnings";
import { checkContainers } from "./check-containers";
import { checkFindable, finderAmong, labelsNeededBy } from "./found-labels";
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
  const finder = finderAmong(objects);
  return placements(cluster, objects).flatMap(({ workload, hosts, maybe, obstacles }) => {
    const [subject, path] = [describeObject(workload.inputs), originOf(cluster, workload)];
    const neverFound = finder
      ? checkFindable(cluster, finder, labelsNeededBy(podOf(workload) ?? {}), { subject, path })
      : [];
    if (neverFound.length > 0 || !declares || hosts.length + maybe.length > 0 || avoidsByName(workload))
      return neverFound;
    return warning(
      "no-node-matches",
      path,
      [`${subject} matches no declared node or pool.`, ...obstacles.slice(0, 3).map((each) => `  ${each}`)].join("\n"),
      "Check its nodeSelector, affinity and tolerations, or declare the node or pool that it is for.",
    );
  });
}

/** Problems that show only once a workload's options from all levels are merged. */
export function checkPods(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  return [...objects.flatMap((object) => checkContainers(cluster, object)), ...checkPlacement(cluster, objects)];
}
