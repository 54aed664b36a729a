import {
  deepMerge,
  formatPath,
  type Path,
  type Problem,
  parse,
  sortedEntries,
  uniqueBy,
  valueAt,
} from "../../components/common";
import { historian } from "./locate";
import { NO_VALUE } from "./marks";
import { mergeLayers } from "./merge";
import { DEFAULT_PROJECT } from "./project";
import { type ClusterSettings, COMPONENT_KEYS, type StackSettings, stackSchema } from "./schema";
import { settle } from "./settle";
import type { Sources } from "./sources";
import { checkUnusedProfiles } from "./unused-profiles";

export interface Cluster extends ClusterSettings {
  readonly name: string;
  readonly id: string;
  /** The components that it has set to `false`. */
  readonly switchedOff: readonly string[];
}

/** A stack's settings, merged and with their defaults. It is plain data, and holds no secret. */
export interface Stack extends Omit<StackSettings, "clusters"> {
  readonly name: string;
  /** The Pulumi project's name. */
  readonly project: string;
  /** Sorted by name. */
  readonly clusters: readonly Cluster[];
  readonly hub: Cluster | undefined;
  /** The entries of `flotilla:secrets`. */
  readonly secretNames: readonly string[];
  /** True offline, if Pulumi ESC may supply further secrets. */
  readonly unseenSecrets?: boolean;
  /** Parts left out because they did not parse. A check can stay quiet about what it cannot see. */
  readonly dropped: readonly Path[];
}

export function clusterPath(cluster: Cluster, ...rest: Path): Path {
  return ["clusters", cluster.name, ...rest];
}

/** A mistake in a profile is one mistake, however many clusters name that profile. */
function foldProfiles({ layers }: Sources, problems: readonly Problem[]): Problem[] {
  const historyOf = historian(layers);
  const moved = problems.map((problem) => {
    const [origin] = historyOf(problem.path);
    return origin?.path[0] === "profiles" ? { ...problem, path: origin.path } : problem;
  });
  return uniqueBy(moved, ({ path, cause }) => `${formatPath(path)} ${cause}`);
}

/** A blank is told once, however many aliases repeat it, and not if another problem has more to say about that key. */
function foldBlanks(problems: readonly Problem[]): Problem[] {
  const others = problems.filter(({ cause }) => cause !== NO_VALUE.cause);
  const told = new Set(others.map(({ path }) => formatPath(path)));
  const blanks = problems.filter(({ path, cause }) => cause === NO_VALUE.cause && !told.has(formatPath(path)));
  return [...others, ...uniqueBy(blanks, ({ place, path }) => place ?? formatPath(path))];
}

/** If there are problems, the stack is fit for further checks only. */
export function parseStack(sources: Sources): { stack: Stack | undefined; problems: Problem[] } {
  const merged = mergeLayers(sources.layers);
  const settled = settle(merged.data);
  const { value, problems, dropped } = parse(stackSchema, settled.data, settled.dropped);
  const all = foldBlanks([
    ...sources.problems,
    ...merged.problems,
    ...checkUnusedProfiles(merged.data),
    ...foldProfiles(sources, [...settled.problems, ...problems]),
  ]);
  if (!value) return { stack: undefined, problems: all };
  const clusters = sortedEntries(value.clusters).map(([name, cluster]) => ({
    ...cluster,
    name,
    id: cluster.id ?? name,
    switchedOff: COMPONENT_KEYS.filter((key) => valueAt(merged.data, ["clusters", name, key]) === false),
    images: deepMerge(value.images, cluster.images),
  }));
  const hub = clusters.find(({ role }) => role === "hub");
  return {
    stack: {
      ...value,
      name: sources.stackName,
      project: sources.project ?? DEFAULT_PROJECT,
      clusters,
      hub,
      secretNames: Object.keys(sources.secrets).sort(),
      unseenSecrets: sources.unseenSecrets,
      dropped,
    },
    problems: all,
  };
}
