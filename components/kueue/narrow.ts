/** The shared settings as one cluster has them. Each entry that is left becomes an object there. */
import { canonical, mapValues, unlessEmpty } from "../common";
import { lineOf } from "./cohorts";
import { allTenants, localQueuesOf } from "./local-queues";
import { cohortSharesOf, entryOf, type FlavorQuotas, flavorNamesOf, type Share, sharesOf } from "./quotas";
import type { CheckUse, CheckUses } from "./schema/checks";
import type { Flavor } from "./schema/flavors";
import type { Queue } from "./schema/queues";
import type { Quotas } from "./schema/quotas";
import type { Capacity, SharedSettings } from "./settings";

/** What one cluster gets. Narrowing it again changes nothing. */
export type Narrowed = SharedSettings & Pick<Capacity, "quotas" | "cohortQuotas" | "stopPolicy">;

export function entriesNamed<T>(map: Readonly<Record<string, T>>, names: Iterable<string>): Record<string, T> {
  return Object.fromEntries([...names].flatMap((name) => (Object.hasOwn(map, name) ? [[name, map[name] as T]] : [])));
}

export function usesIn(uses: CheckUses = []): CheckUse[] {
  return uses.map((use) => (typeof use === "string" ? { name: use } : use));
}

export function flavorOn({ flavors }: SharedSettings, { ownFlavors }: Capacity, name: string): Flavor | undefined {
  const shared = entryOf(flavors, name);
  return shared && { ...shared, ...canonical(entryOf(ownFlavors, name) ?? {}) };
}

/** A check for some flavors applies only where the queue has one of them. */
function queueOn({ name, queue, flavors }: Share, { ownChecks }: Capacity): Queue {
  const names = flavors.map((flavor) => flavor.name);
  const checks = [...usesIn(queue.admissionChecks), ...usesIn(entryOf(ownChecks, name))]
    .map((use) => canonical({ ...use, onFlavors: use.onFlavors?.filter((flavor) => names.includes(flavor)) }))
    .filter(({ onFlavors }) => onFlavors?.length !== 0);
  return { ...queue, flavors: names, admissionChecks: unlessEmpty(checks) };
}

/** The tenants of these queues, and those of no queue, whose LocalQueues somebody else makes. */
export function tenantsOf(settings: SharedSettings, queues: readonly string[]): SharedSettings["tenants"] {
  const all = localQueuesOf(settings);
  const [feeding, feedingAny] = [all.filter(({ clusterQueue }) => queues.includes(clusterQueue)), all].map(
    (some) => new Set(some.map(({ namespace }) => namespace)),
  );
  const names = Object.keys(settings.tenants).filter((name) => feeding?.has(name) || !feedingAny?.has(name));
  return mapValues(entriesNamed(settings.tenants, names), (tenant) => {
    const kept = Object.entries(tenant.localQueues).filter(([name, own]) => queues.includes(own.clusterQueue ?? name));
    return { ...tenant, localQueues: Object.fromEntries(kept) };
  });
}

function written(shares: readonly { name: string; flavors: readonly FlavorQuotas[] }[]): Quotas {
  return Object.fromEntries(
    shares.map(({ name, flavors }) => [name, Object.fromEntries(flavors.map((each) => [each.name, each.resources]))]),
  );
}

/** Keeps the queues in which the cluster has quota and all that they need, so its cost does not grow with the fleet. */
export function narrow(settings: SharedSettings, capacity: Capacity): Narrowed {
  const { mode, namespace, configMap, frameworks, priorityClasses } = settings;
  const [shares, cohortShares] = [sharesOf(settings, capacity.quotas), cohortSharesOf(capacity)];
  const queues = Object.fromEntries(shares.map((share) => [share.name, queueOn(share, capacity)]));
  const flavors = mapValues(
    entriesNamed(settings.flavors, flavorNamesOf([...shares, ...cohortShares])),
    (shared, name) => flavorOn(settings, capacity, name) ?? shared,
  );
  const cohorts = [...shares.map(({ queue }) => queue.cohort), ...cohortShares.map(({ name }) => name)];
  const checks = Object.values(queues).flatMap(({ admissionChecks }) => usesIn(admissionChecks));
  const tenants = tenantsOf(settings, Object.keys(queues));
  const namespaces = allTenants({ queues, tenants });
  return {
    ...{ mode, namespace, configMap, frameworks, priorityClasses, flavors, queues, tenants },
    topologies: entriesNamed(
      settings.topologies,
      Object.values(flavors).flatMap(({ topologyName }) => topologyName ?? []),
    ),
    cohorts: {
      ...Object.fromEntries(cohortShares.map(({ name }) => [name, {}])),
      ...entriesNamed(
        settings.cohorts,
        cohorts.flatMap((name) => lineOf(settings, name)),
      ),
    },
    admissionChecks: entriesNamed(
      settings.admissionChecks,
      checks.map(({ name }) => name),
    ),
    existingNamespaces: settings.existingNamespaces.filter((name) => namespaces.has(name)),
    quotas: written(shares),
    ...(cohortShares.length > 0 && { cohortQuotas: written(cohortShares) }),
    stopPolicy: capacity.stopPolicy,
  };
}
