/** Warns of quotas under which an ordinary job, which asks for cpu and memory, could never run. */
import { type Path, type Problem, type Problems, under } from "../../common";
import { narrow } from "../narrow";
import { entryOf, type FlavorQuotas, linkedFlavors, type Share, sharesOf, usableResources } from "../quotas";
import type { Capacity, SharedSettings } from "../settings";
import { warning } from "../warnings";

const BASICS = ["cpu", "memory"];

function lacksBasics(path: Path, subject: string, lacking: readonly string[]): Problem[] {
  if (lacking.length === 0) return [];
  const cause = `${subject} has no quota of ${lacking.join(" or ")}, so a job that asks for any waits for ever.`;
  return [warning("kueue-no-cpu-or-memory", path, cause, `Add ${lacking.join(" and ")} to this quota.`)];
}

/** The key of a label to which the two flavors give different values. */
function contradiction({ flavors }: SharedSettings, one: FlavorQuotas, other: FlavorQuotas): string | undefined {
  const [own = {}, others = {}] = [one, other].map(({ name }) => entryOf(flavors, name)?.nodeLabels);
  return Object.keys(own).find((key) => (entryOf(others, key) ?? own[key]) !== own[key]);
}

/** A job gets one flavor from each group that it needs, and its pods get the labels of them all. */
function* checkPartners(settings: SharedSettings, flavor: FlavorQuotas, givers: readonly FlavorQuotas[]): Problems {
  const keys = givers.map((giver) => contradiction(settings, flavor, giver));
  if (keys.length === 0 || keys.includes(undefined)) return;
  const names = givers.map(({ name }) => name).join(" or ");
  const cause = `A job in flavor ${flavor.name} would take its cpu or memory from flavor ${names}, whose nodes have another value of ${keys[0]}.`;
  yield warning("kueue-flavors-exclude-each-other", [flavor.name], cause, "Give this flavor its own cpu and memory.");
}

function* checkShare(settings: SharedSettings, { name, queue, flavors }: Share): Problems {
  const has = (flavor: FlavorQuotas, resource: string): boolean => usableResources(queue, flavor).includes(resource);
  const active = flavors.filter((flavor) => usableResources(queue, flavor).length > 0);
  if (active.length === 0) return;
  const offered = BASICS.filter((resource) => active.some((flavor) => has(flavor, resource)));
  yield* lacksBasics(
    [],
    `On this cluster, queue ${name}`,
    BASICS.filter((resource) => !offered.includes(resource)),
  );
  for (const group of linkedFlavors(flavors)) {
    const inGroup = offered.filter((resource) => group.some((flavor) => has(flavor, resource)));
    const givers = active.filter((flavor) => offered.some((each) => !inGroup.includes(each) && has(flavor, each)));
    for (const flavor of group.filter((each) => active.includes(each))) {
      // A job takes all of a group's resources from one flavor.
      const lacking = inGroup.filter((resource) => !has(flavor, resource));
      yield* lacksBasics([flavor.name], `In queue ${name}, flavor ${flavor.name}`, lacking);
      yield* checkPartners(settings, flavor, givers);
    }
  }
}

/** Paths start at the map that holds `quotas`. */
export function checkCoverage(settings: SharedSettings, capacity: Capacity): Problem[] {
  const own = narrow(settings, capacity);
  return sharesOf(own, own.quotas).flatMap((share) => under(["quotas", share.name], checkShare(own, share)));
}
