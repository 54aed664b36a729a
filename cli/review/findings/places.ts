import { clusterIdOf, type RecordedCluster, type RecordedResource } from "../../../fleet/recording/recording";
import type { Comparison } from "../compare/comparison";

/** The clusters of both sides. One that is on both goes by its new name. */
export class Places {
  readonly before: ReadonlyMap<string, RecordedCluster>;
  readonly after: ReadonlyMap<string, RecordedCluster>;

  constructor({ before, after }: Pick<Comparison, "before" | "after">) {
    this.before = new Map(before.clusters?.map((cluster) => [cluster.id, cluster]));
    this.after = new Map(after.clusters?.map((cluster) => [cluster.id, cluster]));
  }

  /** A preview that fails early gives no outputs, and then the id is all that is known. */
  withId(id: string): RecordedCluster {
    return this.after.get(id) ?? this.before.get(id) ?? { id, name: id, role: "spoke", context: id };
  }

  of(resource: RecordedResource): RecordedCluster {
    return this.withId(clusterIdOf(resource));
  }
}
