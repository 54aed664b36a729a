/** From quotas as the user writes them to Kueue's resource groups. */
import { mapValues, parseQuantity, sortedEntries, valueAt } from "../common";
import { spelt } from "./amounts";
import type { Queue } from "./schema/queues";
import type { Quota, Quotas } from "./schema/quotas";
import type { Capacity, SharedSettings } from "./settings";

/** Where a queue has quota of this, Kueue counts every job's pods against it. */
export const PODS = "pods";

/** More pods than any cluster can run. */
export const UNLIMITED_PODS = "1G";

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

export interface ResourceGroup {
  readonly coveredResources: readonly string[];
  readonly flavors: readonly { readonly name: string; readonly resources: readonly (Quota & { name: string })[] }[];
}

function inFull(quota: string | Quota): Quota {
  return typeof quota === "string" ? { nominalQuota: quota } : quota;
}

/** An own entry of a map. The user chooses the keys, so one may be `constructor`. */
export function entryOf<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return valueAt(map, [key]) as T | undefined;
}

/** An empty map, as `null` leaves one behind, is no quota. */
function flavorQuotas(byFlavor: Quotas[string], order: readonly string[]): FlavorQuotas[] {
  return [...new Set(order)]
    .map((name) => ({ name, resources: mapValues(entryOf(byFlavor, name) ?? {}, inFull) }))
    .filter(({ resources }) => Object.keys(resources).length > 0);
}

/** The queues in which a cluster has quota, sorted. */
export function sharesOf({ queues }: Pick<SharedSettings, "queues">, quotas: Quotas): Share[] {
  return sortedEntries(quotas).flatMap(([name, byFlavor]) => {
    const queue = entryOf(queues, name);
    const flavors = flavorQuotas(byFlavor, queue?.flavors ?? []);
    return queue && flavors.length > 0 ? [{ name, queue, flavors }] : [];
  });
}

/** The cohorts that have quota of their own on a cluster, sorted. */
export function cohortSharesOf({ cohortQuotas = {} }: Pick<Capacity, "cohortQuotas">): Omit<Share, "queue">[] {
  return sortedEntries(cohortQuotas)
    .map(([name, byFlavor]) => ({ name, flavors: flavorQuotas(byFlavor, Object.keys(byFlavor).sort()) }))
    .filter(({ flavors }) => flavors.length > 0);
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

/** Kueue wants each flavor of a group to list all of the group's resources. This is what one gets of those it lacks. */
function fillerFor(resource: string, queue: Queue | undefined): Quota {
  const inCohort = queue?.cohort !== undefined;
  // Every job has pods, so 0 would shut the flavor. Lent, the endless supply would lift the other queues' limits.
  if (queue && resource === PODS) return { nominalQuota: UNLIMITED_PODS, ...(inCohort && { lendingLimit: "0" }) };
  // In a cohort, a bare 0 would let the flavor borrow what the user never gave it.
  return { nominalQuota: "0", ...(inCohort && { borrowingLimit: "0" }) };
}

/** Of a queue, or without one of a cohort. */
export function resourceGroupsOf({ queue, flavors }: Pick<Share, "flavors"> & Partial<Share>): ResourceGroup[] {
  return linkedFlavors(flavors).map((group) => {
    const coveredResources = [...new Set(group.flatMap(({ resources }) => Object.keys(resources)))].sort();
    return {
      coveredResources,
      flavors: group.map(({ name, resources }) => ({
        name,
        resources: coveredResources.map((resource) => ({
          name: resource,
          ...(mapValues(entryOf(resources, resource) ?? fillerFor(resource, queue), spelt) as Quota),
        })),
      })),
    };
  });
}

export function flavorNamesOf(shares: readonly Pick<Share, "flavors">[]): string[] {
  return [...new Set(shares.flatMap(({ flavors }) => flavors.map(({ name }) => name)))].sort();
}

export function resourceNamesOf(shares: readonly Pick<Share, "flavors">[]): string[] {
  const flavors = shares.flatMap((share) => share.flavors);
  return [...new Set(flavors.flatMap(({ resources }) => Object.keys(resources)))].sort();
}
