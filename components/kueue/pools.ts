/** The hub's side of each queue. The spokes decide who borrows and who is preempted, and the hub only dispatches. */
import { compareText, groupBy, sortedEntries } from "../common";
import { counted, speltFor, sumOf, total } from "./amounts";
import { localQueuesOf, namespacesOf, selectorOf } from "./local-queues";
import { flavorOn } from "./narrow";
import { PODS, resourceNamesOf, type Share, sharesOf } from "./quotas";
import { type Reach, reachOn } from "./reach";
import { DISPATCH_DEFAULTS, type Queue } from "./schema/queues";
import type { Capacity, SharedSettings } from "./settings";

export interface Route {
  readonly name: string;
  readonly queue: Queue;
  /** Those that have quota in it, sorted. */
  readonly spokes: readonly string[];
}

/** One queue on the hub. */
export interface Pool extends Route {
  /** Its reach on each of `spokes`. */
  readonly reaches: readonly Reach[];
  /** Those of its flavors on the spokes that the stack declares, sorted. */
  readonly topologies: readonly string[];
  /** How much the hub lets through to the spokes at once, by resource. */
  readonly quota: Readonly<Record<string, string>>;
}

type Spokes = Readonly<Record<string, Capacity>>;

/** The queues that the hub dispatches, sorted. One that admits no job, and so only lends, is the spokes' alone. */
export function routesOf(settings: SharedSettings, spokes: Spokes): Route[] {
  const localQueues = localQueuesOf(settings);
  const shares = sortedEntries(spokes).flatMap(([spoke, { quotas }]) =>
    sharesOf(settings, quotas).map((share) => ({ ...share, spoke })),
  );
  return [...groupBy(shares, ({ name }) => name)]
    .map(([name, members]) => ({ name, queue: members[0].queue, spokes: members.map(({ spoke }) => spoke) }))
    .filter(({ name, queue }) => selectorOf(queue, namespacesOf(localQueues, name)))
    .sort((a, b) => compareText(a.name, b.name));
}

/** True unless a flavor that lacks the limit can take the job instead. */
export function limitsPods({ share, groups }: Reach): boolean {
  const limited = share.flavors.filter(({ resources }) => Object.hasOwn(resources, PODS)).map(({ name }) => name);
  return groups.some((group) => group.every(({ name }) => limited.includes(name)));
}

/** More than the spokes can hold, so that jobs which wait there leave room for others that would fit. */
function quotaOf(reaches: readonly Reach[], headroom: number): Record<string, string> {
  const flavors = reaches.flatMap(({ groups }) => groups.flat());
  const resources = resourceNamesOf(reaches.map(({ share }) => share));
  const entries = resources
    .filter((resource) => resource !== PODS || reaches.every(limitsPods))
    .map((resource) => {
      const reach = sumOf(flavors.flatMap(({ amounts }) => amounts.get(resource) ?? []));
      return [resource, speltFor(resource, counted(resource, reach.times(headroom)))];
    });
  return Object.fromEntries(entries);
}

export function poolsOf(settings: SharedSettings, spokes: Spokes): Pool[] {
  const members = sortedEntries(spokes).flatMap(([, capacity]) =>
    reachOn(settings, capacity).map((reach) => ({
      reach,
      topologies: reach.share.flavors.flatMap(({ name }) => flavorOn(settings, capacity, name)?.topologyName ?? []),
    })),
  );
  const byQueue = groupBy(members, ({ reach }) => reach.share.name);
  return routesOf(settings, spokes).map((route) => {
    const own = byQueue.get(route.name) ?? [];
    const reaches = own.map(({ reach }) => reach);
    const topologies = new Set(own.flatMap((each) => each.topologies));
    return {
      ...route,
      reaches,
      topologies: [...topologies].filter((name) => Object.hasOwn(settings.topologies, name)).sort(),
      quota: quotaOf(reaches, route.queue.headroom ?? settings.headroom ?? DISPATCH_DEFAULTS.headroom),
    };
  });
}

/** The sums of the queue's own quotas over all spokes and flavors, by resource. */
export function nominalSums({ reaches }: Pool): Record<string, string> {
  const shares: Share[] = reaches.map(({ share }) => share);
  const quotas = shares.flatMap(({ flavors }) => flavors).flatMap(({ resources }) => Object.entries(resources));
  const sums = [...groupBy(quotas, ([resource]) => resource)].map(([resource, terms]) => [
    resource,
    total(terms.map(([, { nominalQuota }]) => nominalQuota)),
  ]);
  return Object.fromEntries(sums);
}
