import {
  deepMerge,
  formatPath,
  type Problem,
  parse,
  sortedEntries,
  USUAL_PROJECT,
  uniqueBy,
  valueAt,
} from "../../components/common";
import { groupsAmong } from "../groups";
import type { WholeStack } from "./catalog";
import { NO_VALUE } from "./marks";
import { withMeshAddress } from "./mesh-address";
import type { FullStack } from "./schema";
import type { Settings } from "./settings";
import { settle } from "./settle";
import { secretsOf } from "./sources";
import { checkUnusedProfiles } from "./unused-profiles";

/** A mistake in a profile is one mistake, however many clusters name that profile. */
function foldProfiles({ originsOf }: Settings, problems: readonly Problem[]): Problem[] {
  const moved = problems.map((problem) => {
    const [origin] = originsOf(problem.path);
    return origin?.profile === undefined || origin.isFilled ? problem : { ...problem, path: origin.path };
  });
  return uniqueBy(moved, ({ path, cause }) => `${formatPath(path)} ${cause}`);
}

/** Reports a key without a value once, however many aliases repeat it, and only if that key has no other problem. */
function foldBlanks(problems: readonly Problem[]): Problem[] {
  const others = problems.filter(({ cause }) => cause !== NO_VALUE.cause);
  const told = new Set(others.map(({ path }) => formatPath(path)));
  const blanks = problems.filter(({ path, cause }) => cause === NO_VALUE.cause && !told.has(formatPath(path)));
  return [...others, ...uniqueBy(blanks, ({ place, path }) => place ?? formatPath(path))];
}

/** If there are errors, the stack lacks the faulty parts. It can then be checked further, but not deployed. */
export function parseStack(settings: Settings): { stack: FullStack | undefined; problems: Problem[] } {
  const { catalog, merged, stackName, project = USUAL_PROJECT, folder = ".", secrets, members, part, rows } = settings;
  const settled = settle(catalog, merged);
  const { value, problems, dropped } = parse(catalog.stackSchema, settled.data, settled.dropped);
  const all = foldBlanks([
    ...settings.problems,
    // A group's stack does not see the clusters that use the other profiles.
    ...(part?.group === undefined ? checkUnusedProfiles(catalog, merged) : []),
    ...foldProfiles(settings, [...settled.problems, ...problems]),
  ]);
  if (!value) return { stack: undefined, problems: all };
  const written = sortedEntries(value.clusters).map(([name, cluster]) => ({
    ...cluster,
    name,
    fleet: stackName,
    id: cluster.id ?? name,
    switchedOff: catalog.componentKeys.filter((key) => valueAt(merged, ["clusters", name, key]) === false),
    images: deepMerge(value.images, cluster.images),
  }));
  const addressed = written.map((cluster) => withMeshAddress(cluster, dropped));
  const clusters = addressed.map(({ cluster }) => cluster);
  const hub = clusters.find(({ role }) => role === "hub");
  const secretNames = Object.keys(
    Object.assign({}, secrets, ...groupsAmong(members).map((each) => secretsOf(settings, each).secrets)),
  ).sort();
  const stack: WholeStack = {
    ...value,
    name: stackName,
    project,
    folder,
    clusters,
    hub,
    secretNames,
    unseenSecrets: [undefined, ...groupsAmong(members)].some((each) => secretsOf(settings, each).unseenSecrets),
    members,
    part,
    hasInventory: rows !== undefined,
    dropped,
    catalog,
  };
  return { stack: stack as FullStack, problems: [...all, ...addressed.flatMap((each) => each.problems)] };
}
