import { compareText, groupBy } from "../../../components/common";
import { clusterIdOf, type RecordedCluster } from "../../../fleet/recording/recording";
import { type Step, subjectOf } from "../compare/comparison";
import type { Places } from "./places";

type Entry = Pick<RecordedCluster, "name" | "role" | "context">;

/** A cluster that exists before the change, after it, or both. */
export interface ClusterChange {
  readonly id: string;
  readonly name: string;
  /** Absent for a cluster that is new. */
  readonly before?: Entry;
  /** Absent for a cluster that is removed. */
  readonly after?: Entry;
  /** Whether resources that stay gain or lose `protect`. */
  readonly protection?: "added" | "lifted";
}

function entryOf(cluster: RecordedCluster | undefined): Entry | undefined {
  return cluster && { name: cluster.name, role: cluster.role, context: cluster.context };
}

/** Read from the cluster's provider, because some of the hub's objects take their protection from a spoke. */
function protectionOf(steps: readonly Step[] = []): ClusterChange["protection"] {
  const { before, after } = steps.find((step) => subjectOf(step).type === "pulumi:providers:kubernetes") ?? {};
  if (!before || !after || Boolean(before.options.protect) === Boolean(after.options.protect)) return undefined;
  return after.options.protect ? "added" : "lifted";
}

export function findClusters(steps: readonly Step[], places: Places): ClusterChange[] {
  const stepsById = groupBy(steps, (step) => clusterIdOf(subjectOf(step)));
  return [...new Set([...places.before.keys(), ...places.after.keys()])]
    .map((id) => ({
      id,
      name: places.withId(id).name,
      before: entryOf(places.before.get(id)),
      after: entryOf(places.after.get(id)),
      protection: protectionOf(stepsById.get(id)),
    }))
    .sort((a, b) => compareText(a.name, b.name));
}
