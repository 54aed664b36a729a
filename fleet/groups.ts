/** A fleet's Pulumi stacks: one for each group, and one for the clusters that have none. */
import { compareText, dnsLabel, error, groupBy, type Problems } from "../components/common";
import { type Cluster, clusterPath, type Member, type Part, type Stack } from "./model";
import { warning } from "./warnings";

/** Each cluster costs the engine a provider process, and a first `up` grows faster than the fleet. */
const MOST_CLUSTERS = 25;

/** One Pulumi stack, with the clusters that it deploys. */
export interface Section<Each extends Cluster = Cluster> extends Part {
  readonly name: string;
  readonly clusters: readonly Each[];
  readonly firstWave: number;
  readonly lastWave: number;
}

export function pulumiStackOf(fleet: string, { group }: Part): string {
  return group === undefined ? fleet : `${fleet}.${group}`;
}

export function groupsAmong(members: readonly Member[]): string[] {
  return [...new Set(members.flatMap(({ group }) => group ?? []))]
    .filter((name) => dnsLabel.safeParse(name).success)
    .sort();
}

/** False for a cluster that another of the fleet's stacks deploys than the running one. */
export function isOwn({ part }: Stack, { group }: Part): boolean {
  return !part || part.group === group;
}

/** False if another stack has some of the fleet's objects. */
export function isWhole(stack: Stack): boolean {
  return stack.members.every((member) => isOwn(stack, member));
}

export function ownClusters<Each extends Cluster>(stack: Stack<Each>): Each[] {
  return stack.clusters.filter((cluster) => isOwn(stack, cluster));
}

/** In the order in which they run. */
export function sectionsOf<Each extends Cluster>({ name, clusters }: Stack<Each>): Section<Each>[] {
  const sections = Array.from(groupBy(clusters, ({ group = "" }) => group).values(), (own) => {
    const [{ group }, waves] = [own[0], own.map(({ wave }) => wave)];
    return {
      name: pulumiStackOf(name, { group }),
      group,
      clusters: own,
      firstWave: Math.min(...waves),
      lastWave: Math.max(...waves),
    };
  });
  return sections.sort((a, b) => a.firstWave - b.firstWave || a.lastWave - b.lastWave || compareText(a.name, b.name));
}

/** The stacks of one batch may run at once. */
export function batchesOf<Each extends Section>(sections: readonly Each[]): Each[][] {
  return [...groupBy(sections, ({ firstWave, lastWave }) => `${firstWave} ${lastWave}`).values()];
}

function describeWaves({ name, firstWave, lastWave }: Section): string {
  return `${name} has ${firstWave === lastWave ? `wave ${firstWave}` : `waves ${firstWave} to ${lastWave}`}`;
}

/** A stack runs whole, so all its waves must be over before any higher wave of another. */
function* checkOrder(sections: readonly Section[]): Problems {
  let latest: Section | undefined;
  for (const section of sections) {
    const culprit = section.clusters.find(({ wave }) => wave < (latest?.lastWave ?? 0));
    if (latest && culprit) {
      const cause = `Stack ${describeWaves(section)}, and ${describeWaves(latest)}. Each would have to run before the other.`;
      const fix =
        "Give each group one wave, or waves that no other stack has any between. Canaries can have a group of their own.";
      yield error("conflict", clusterPath(culprit, "wave"), cause, fix);
    }
    if (section.lastWave > (latest?.lastWave ?? -1)) latest = section;
  }
}

function* checkSection({ name: fleet }: Stack, { name, group, clusters }: Section): Problems {
  const [first] = clusters;
  if (first && group !== undefined && fleet.endsWith(`.${group}`)) {
    const cause = `The fleet's own stack, ${fleet}, could be taken for that of this group.`;
    yield error("conflict", clusterPath(first, "group"), cause, "Give the group another name.");
  }
  if (clusters.length <= MOST_CLUSTERS) return;
  const cause = `Stack ${name} has ${clusters.length} clusters. Past ${MOST_CLUSTERS}, a run takes minutes and gigabytes.`;
  yield warning("stack-too-large", ["clusters"], cause, "Spread its spokes over groups: see docs/many-sites.md.");
}

export function* checkGroups(stack: Stack): Problems {
  const { hub } = stack;
  if (hub?.group !== undefined)
    return yield error(
      "conflict",
      clusterPath(hub, "group"),
      "The hub stays in the fleet's own stack.",
      "Remove this key. null removes an inherited one.",
    );
  const sections = sectionsOf(stack);
  for (const section of sections) yield* checkSection(stack, section);
  yield* checkOrder(sections);
}
