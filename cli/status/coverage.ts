/** Whether a DaemonSet runs where the stack places it. Its own counts leave out a node that has lost its label. */
import { sortedEntries, valueAt } from "../../components/common";
import type { LiveObject } from "../../fleet/live/client";
import type { Cluster } from "../../fleet/model";
import { obstacle, type Placement } from "../../fleet/recording/placement";
import type { RecordedPod } from "../../fleet/recording/recording";
import { faultOf } from "./health";
import { asHost } from "./nodes";

export interface Observed {
  readonly daemonSet: LiveObject;
  /** The names of the nodes that have one of its pods. */
  readonly covered: ReadonlySet<string | undefined>;
  readonly nodes: ReadonlyMap<string, LiveObject>;
}

/** Nothing on a node names its pool, so this is the one whose labels describe it most closely. */
function poolOf({ nodes, nodePools }: Cluster, { metadata }: LiveObject): string | undefined {
  if (Object.hasOwn(nodes, metadata.name)) return undefined;
  return sortedEntries(nodePools)
    .map(([name, { labels }]) => ({ name, labels: Object.entries(labels) }))
    .filter(({ labels }) => labels.length > 0 && labels.every(([key, value]) => metadata.labels?.[key] === value))
    .sort((a, b) => b.labels.length - a.labels.length)[0]?.name;
}

function whyNotOn(daemonSet: LiveObject, node: LiveObject | undefined): string {
  if (!node) return ", which does not exist";
  const pod = valueAt(daemonSet, ["spec", "template", "spec"]) as RecordedPod;
  const reason = faultOf("Node", node) ? "is not Ready" : obstacle(pod, "DaemonSet", asHost(node));
  return reason === undefined ? "" : `, which ${reason}`;
}

/** Each place at which the DaemonSet is missing, with the reason. */
export function gapsOf(cluster: Cluster, { workload, hosts, maybe }: Placement, observed: Observed): string[] {
  const { daemonSet, covered, nodes } = observed;
  const { standsBy } = workload.traits ?? {};
  if (standsBy === "unforeseen") return [];
  if (hosts.length === 0) {
    const reason =
      maybe.length > 0 ? "none has the labels of the hardware that it selects" : "matches no declared node or pool";
    const fault = `runs on no node, and ${reason}`;
    return covered.size > 0 || standsBy ? [] : [fault];
  }
  // A pool's nodes come and go, so they count only once the DaemonSet runs nowhere.
  const membersOf = (pool: string): string[] =>
    covered.size > 0 ? [] : [...nodes].filter(([, node]) => poolOf(cluster, node) === pool).map(([name]) => name);
  const isExcused = (node: LiveObject | undefined): boolean =>
    cluster.readiness.allowDeadNodes && covered.size > 0 && node !== undefined && faultOf("Node", node) !== undefined;
  return hosts
    .flatMap(({ name, pool }) => (pool ? membersOf(name) : name))
    .filter((name) => !covered.has(name) && !isExcused(nodes.get(name)))
    .map((name) => `has no pod on ${name}${whyNotOn(daemonSet, nodes.get(name))}`);
}
