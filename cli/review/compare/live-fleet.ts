/** One live comparison for a fleet, from a preview of each of its stacks. */
import pLimit from "p-limit";
import { UserError, uniqueBy } from "../../../components/common";
import { groupsAmong, pulumiStackOf } from "../../../fleet/groups";
import { loadStack } from "../../../fleet/plan";
import type { Recording } from "../../../fleet/recording/recording";
import { mergeLayers } from "../../../fleet/stack/merge";
import { sourcesFromFile } from "../../../fleet/stack/sources";
import { States } from "../../../fleet/states";
import { askedName, fleetFileFor, prefixOf } from "../../live-stack";
import { clustersCalled } from "../../stack-option";
import { type Comparison, type Skipped, type Step, subjectOf } from "./comparison";
import { compareLive } from "./live";

const AT_ONCE = 4;

/** Nothing for a fleet of one stack. If the file cannot be read, that stack's preview says why. */
async function stacksOf(stack: string): Promise<{ deployed: string[]; missing: string[] } | undefined> {
  const [name, prefix] = [askedName({ stack }), prefixOf({ stack })];
  let sources: ReturnType<typeof sourcesFromFile>;
  try {
    sources = sourcesFromFile(fleetFileFor({ stack }));
  } catch (cause) {
    if (cause instanceof UserError) return undefined;
    throw cause;
  }
  const { members } = mergeLayers(sources.layers, sources.included, () => false);
  const groups = groupsAmong(members);
  if (groups.length === 0 || groups.some((group) => name.endsWith(`.${group}`))) return undefined;
  const parts = [...(members.some(({ group }) => group === undefined) ? [undefined] : []), ...groups];
  const [all, existing] = [
    parts.map((group) => pulumiStackOf(name, { group })),
    await new States(sources.folder ?? ".", prefix).list(name),
  ];
  return {
    deployed: all.filter((each) => existing.includes(each)).map((each) => prefix + each),
    missing: all.filter((each) => !existing.includes(each)),
  };
}

/** Every group's stack has the hub's provider and components too. The fleet's own stack comes first, and its own count. */
function firstOfEach<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return uniqueBy(items.toReversed(), nameOf).toReversed();
}

function joined(stack: string, parts: readonly Comparison[]): Comparison {
  const recording = (side: "before" | "after"): Recording => ({
    version: 1,
    stack,
    clusters: parts.flatMap((each) => each[side].clusters ?? []),
    resources: firstOfEach(
      parts.flatMap((each) => each[side].resources),
      ({ name }) => name,
    ),
  });
  const steps = (pick: (each: Comparison) => readonly Step[]): Step[] =>
    firstOfEach(parts.flatMap(pick), (step) => subjectOf(step).name);
  return {
    stack,
    before: recording("before"),
    after: recording("after"),
    steps: steps((each) => each.steps),
    drift: steps((each) => each.drift),
    skipped: uniqueBy(
      parts.flatMap((each) => each.skipped ?? []),
      ({ id }) => id,
    ),
    warnings: [...new Set(parts.flatMap((each) => each.warnings))],
    errors: [...new Set(parts.flatMap((each) => each.errors))],
  };
}

function excludedFrom(stack: string, names: readonly string[]): Skipped[] {
  if (names.length === 0) return [];
  const fleet = loadStack(sourcesFromFile(fleetFileFor({ stack }))).stack;
  return clustersCalled(fleet, names).map(({ id, name }) => ({
    id,
    cluster: name,
    cause: `Cluster ${name} is excluded.`,
    excluded: true,
  }));
}

/** `exclude` has the names or ids of clusters that are not compared. */
export async function compareLiveFleet(
  stack: string,
  refresh: boolean,
  exclude: readonly string[],
): Promise<Comparison> {
  const excluded = excludedFrom(stack, exclude);
  const { deployed, missing = [] } = (await stacksOf(stack)) ?? {};
  if (!deployed) return compareLive(stack, refresh, excluded);
  const whole = joined(stack, await pLimit(AT_ONCE).map(deployed, (each) => compareLive(each, refresh, excluded)));
  const unseen = missing.map(
    (name) =>
      `Stack ${name} does not exist yet, so it cannot be previewed.\n  Create it with: flotilla preview --stack ${stack}`,
  );
  return { ...whole, errors: [...whole.errors, ...unseen] };
}
