import { groupBy } from "../../../components/common";
import { fits, type Host } from "../../../fleet/recording/placement";
import { clusterIdOf, isObject, podOf, qualifiedKind, type RecordedResource } from "../../../fleet/recording/recording";
import { type Step, subjectOf } from "../compare/comparison";
import { describeResource } from "./changes";
import type { Places } from "./places";

/** A DaemonSet that selects other declared nodes than before. A node's new label can do that with no restart. */
export interface Move {
  readonly cluster: string;
  readonly object: string;
  readonly joins: readonly string[];
  readonly leaves: readonly string[];
}

/** A recording has no taints, so this is about labels alone. */
function hostOf(node: RecordedResource | undefined): Host[] {
  if (!node || !isObject(node)) return [];
  const { name, labels } = node.inputs.metadata;
  const kubelet = { "kubernetes.io/os": "linux", "kubernetes.io/hostname": name };
  return [{ name, pool: false, labels: { ...kubelet, ...labels }, taints: [] }];
}

function selected(daemonSet: RecordedResource, hosts: readonly Host[]): Set<string> {
  const pod = podOf(daemonSet);
  return new Set(hosts.filter((host) => pod && fits(pod, "DaemonSet", host)).map(({ name }) => name));
}

function movesWithin(steps: readonly Step[], places: Places): Move[] {
  const ofKind = (kind: string): Step[] => steps.filter((step) => qualifiedKind(subjectOf(step).inputs) === kind);
  const oldHosts = ofKind("Node").flatMap(({ before }) => hostOf(before));
  const newHosts = ofKind("Node").flatMap(({ after }) => hostOf(after));
  // An undeclared node may have any labels, so only those declared on both sides can be judged.
  const known = oldHosts.map(({ name }) => name).filter((name) => newHosts.some((host) => host.name === name));
  return ofKind("DaemonSet").flatMap(({ before, after }) => {
    if (!before || !after) return [];
    const [old, fresh] = [selected(before, oldHosts), selected(after, newHosts)];
    const joins = known.filter((name) => fresh.has(name) && !old.has(name));
    const leaves = known.filter((name) => old.has(name) && !fresh.has(name));
    if (joins.length + leaves.length === 0) return [];
    return { cluster: places.of(after).name, object: describeResource(after), joins, leaves };
  });
}

export function findMoves(steps: readonly Step[], places: Places): Move[] {
  return [...groupBy(steps, (step) => clusterIdOf(subjectOf(step))).values()]
    .filter((own) => own.some(({ op }) => op !== "same"))
    .flatMap((own) => movesWithin(own, places));
}
