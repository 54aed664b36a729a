import { deepMerge, type Path, type Problem, parse, sortedEntries } from "../../components/common";
import { mergeLayers } from "./merge";
import { type ClusterSettings, type StackSettings, stackSchema } from "./schema";
import type { Sources } from "./sources";

export interface Cluster extends ClusterSettings {
  readonly name: string;
  readonly id: string;
}

/** A stack's settings, merged and with their defaults. It is plain data, and holds no secret. */
export interface Stack extends Omit<StackSettings, "clusters"> {
  readonly name: string;
  /** Sorted by name. */
  readonly clusters: readonly Cluster[];
  readonly hub: Cluster | undefined;
  /** The entries of `flotilla:secrets`. */
  readonly secretNames: readonly string[];
  /** Parts left out because they did not parse. A check can stay quiet about what it cannot see. */
  readonly dropped: readonly Path[];
}

export function clusterPath(cluster: Cluster, ...rest: Path): Path {
  return ["clusters", cluster.name, ...rest];
}

/** If there are problems, the stack is fit for further checks only. */
export function parseStack(sources: Sources): { stack: Stack | undefined; problems: Problem[] } {
  const merged = mergeLayers(sources.layers);
  const { value, problems, dropped } = parse(stackSchema, merged.data);
  const all = [...sources.problems, ...merged.problems, ...problems];
  if (!value) return { stack: undefined, problems: all };
  const clusters = sortedEntries(value.clusters).map(([name, cluster]) => ({
    ...cluster,
    name,
    id: cluster.id ?? name,
    images: deepMerge(value.images, cluster.images),
  }));
  const hub = clusters.find(({ role }) => role === "hub");
  return {
    stack: {
      ...value,
      name: sources.stackName,
      clusters,
      hub,
      secretNames: Object.keys(sources.secrets).sort(),
      dropped,
    },
    problems: all,
  };
}
