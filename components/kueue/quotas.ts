/** From quotas as the user writes them to Kueue's resource groups. */
import { compareText, groupBy, mapValues, parseQuantity, sortedEntries, valueAt } from "../common";
import { spelt, total } from "./amounts";
import type { Capacity, Queue, Quota, Quotas, SharedSettings } from "./settings";

/** The one flavor of every queue on the hub. It is the same for all, since only a shared flavor can be borrowed. */
export const HUB_FLAVOR = "multikueue";

export interface FlavorQuotas {
  readonly name: string;
  /** By resource. Never empty. */
  readonly resources: Readonly<Record<string, Quota>>;
}

/** One queue on one cluster. */
export interface Share {
  readonly name: string;
  readonly queue: Queue;
  /** In the queue's order. Never empty. */
  readonly flavors: readonly FlavorQuotas[];
}

/** One queue on the hub. */
export interface Pool extends Share {
  /** Those that have quota in it, sorted. */
  readonly spokes: readonly string[];
}

interface ResourceGroup {
  readonly coveredResources: readonly string[];
  readonly flavors: readonly { readonly name: string; readonly resources: readonly (Quota & { name: string })[] }[];
}

function inFull(quota: string | Quota): Quota {
  return typeof quota === "string" ? { nominalQuota: quota } : quota;
}

/** An own entry of a map. The user chooses the keys, so one may be `constructor`. */
export function entryOf<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return valueAt(map, [key]) as T | undefined;
}

/** The queues in which a cluster has quota, sorted. An empty map, as `null` leaves one behind, is no quota. */
export function sharesOf({ queues }: Pick<SharedSettings, "queues">, quotas: Quotas): Share[] {
  return sortedEntries(quotas).flatMap(([name, byFlavor]) => {
    const queue = entryOf(queues, name);
    const flavors = [...new Set(queue?.flavors)]
      .map((flavor) => ({ name: flavor, resources: mapValues(entryOf(byFlavor, flavor) ?? {}, inFull) }))
      .filter(({ resources }) => Object.keys(resources).length > 0);
    return queue && flavors.length > 0 ? [{ name, queue, flavors }] : [];
  });
}

/** The resources of which a job can get some: from the flavor's own quota, or by borrowing. */
export function usableResources({ cohort }: Queue, { resources }: FlavorQuotas): string[] {
  const isSome = (amount: string): boolean => parseQuantity(amount).gt(0);
  return Object.entries(resources)
    .filter(
      ([, { nominalQuota, borrowingLimit: limit }]) =>
        isSome(nominalQuota) || (cohort !== undefined && (limit === undefined || isSome(limit))),
    )
    .map(([name]) => name);
}

/** A missing borrowing limit is infinite, and a missing lending limit is the whole quota. */
function sumOf(terms: readonly Quota[]): Quota {
  const borrowing = terms.flatMap(({ borrowingLimit }) => borrowingLimit ?? []);
  const limitsLending = terms.some(({ lendingLimit }) => lendingLimit !== undefined);
  return {
    nominalQuota: total(terms.map(({ nominalQuota }) => nominalQuota)),
    ...(borrowing.length === terms.length && { borrowingLimit: total(borrowing) }),
    ...(limitsLending && { lendingLimit: total(terms.map((term) => term.lendingLimit ?? term.nominalQuota)) }),
  };
}

/** The hub's queues, sorted: those in which a spoke has quota, each with the sums over all spokes and flavors. */
export function poolsOf(
  settings: Pick<SharedSettings, "queues">,
  spokes: Readonly<Record<string, Pick<Capacity, "quotas">>>,
): Pool[] {
  const shares = sortedEntries(spokes).flatMap(([spoke, { quotas }]) =>
    sharesOf(settings, quotas).map((share) => ({ ...share, spoke })),
  );
  const pools = [...groupBy(shares, ({ name }) => name)].map(([name, members]) => {
    const terms = members.flatMap(({ flavors }) => flavors.flatMap(({ resources }) => Object.entries(resources)));
    const byResource = Object.fromEntries(groupBy(terms, ([resource]) => resource));
    const resources = mapValues(byResource, (entries) => sumOf(entries.map(([, quota]) => quota)));
    return {
      name,
      queue: members[0].queue,
      flavors: [{ name: HUB_FLAVOR, resources }],
      spokes: members.map(({ spoke }) => spoke),
    };
  });
  return pools.sort((a, b) => compareText(a.name, b.name));
}

/** Kueue allows a resource in one group only, so flavors that share one, even by way of a third, go together. */
export function linkedFlavors(flavors: readonly FlavorQuotas[]): FlavorQuotas[][] {
  let groups: FlavorQuotas[][] = [];
  for (const flavor of flavors) {
    const shares = (other: FlavorQuotas): boolean =>
      Object.keys(flavor.resources).some((resource) => Object.hasOwn(other.resources, resource));
    const linked = groups.filter((group) => group.some(shares));
    groups = [...groups.filter((group) => !linked.includes(group)), [...linked.flat(), flavor]];
  }
  const place = (flavor: FlavorQuotas): number => flavors.indexOf(flavor);
  return groups
    .map((group) => group.sort((a, b) => place(a) - place(b)))
    .sort((a, b) => Math.min(...a.map(place)) - Math.min(...b.map(place)));
}

export function resourceGroupsOf({ queue, flavors }: Share): ResourceGroup[] {
  // In a cohort, a bare 0 would let the flavor borrow what the user never gave it.
  const none: Quota = { nominalQuota: "0", ...(queue.cohort !== undefined && { borrowingLimit: "0" }) };
  return linkedFlavors(flavors).map((group) => {
    const coveredResources = [...new Set(group.flatMap(({ resources }) => Object.keys(resources)))].sort();
    return {
      coveredResources,
      flavors: group.map(({ name, resources }) => ({
        name,
        resources: coveredResources.map((resource) => ({
          name: resource,
          ...(mapValues(entryOf(resources, resource) ?? none, spelt) as Quota),
        })),
      })),
    };
  });
}

export function tenantsOf(shares: readonly Share[]): string[] {
  return [...new Set(shares.flatMap(({ queue }) => queue.namespaces))].sort();
}

export function flavorNamesOf(shares: readonly Share[]): string[] {
  return [...new Set(shares.flatMap(({ flavors }) => flavors.map(({ name }) => name)))].sort();
}
