/** What the queues on one cluster need of its Kueue, besides the kinds of job. */
import { type Path, type PlainObject, sortedEntries, uniqueBy, unlessEmpty } from "../common";
import { addressOf, DEFAULT_QUEUE, localQueuesOf } from "./local-queues";
import { entriesNamed, flavorOn, type Narrowed, narrow, tenantsOf } from "./narrow";
import { routesOf } from "./pools";
import { cohortSharesOf, flavorNamesOf, resourceGroupsOf, sharesOf } from "./quotas";
import type { Queue } from "./schema/queues";
import type { Capacity, SharedSettings } from "./settings";

export const STRATEGIES = ["LessThanOrEqualToFinalShare", "LessThanInitialShare"] as const;

/** The parts of Kueue's configuration without which it accepts a setting and ignores it. */
export const SECTIONS = {
  fairSharing: { preemptionStrategies: [...STRATEGIES] },
  admissionFairSharing: { usageHalfLifeTime: "168h", usageSamplingInterval: "5m" },
};

/** Without it, each spoke that is offered a job stops others for it. */
export const ORCHESTRATION = "MultiKueueOrchestratedPreemption";

/** Kueue has every other gate that a need names on by default. */
export const OFF_BY_DEFAULT: readonly string[] = ["ConcurrentAdmission", ORCHESTRATION];

export interface Need {
  /** The setting that has the need. It starts at the shared settings. */
  readonly path: Path;
  /** Says so: "the queue batch has a weight". */
  readonly user: string;
  readonly section?: keyof typeof SECTIONS;
  readonly gate?: string;
  /** The first Kueue whose ClusterQueues have the field, if that is not the oldest that Flotilla supports. */
  readonly since?: { readonly version: string; readonly field: string };
}

export function preempts({ preemption = {} }: Queue): boolean {
  return [preemption.withinClusterQueue, preemption.reclaimWithinCohort].some((policy = "Never") => policy !== "Never");
}

export function sharesByPastUse({ admissionScope }: Queue): boolean {
  return admissionScope?.admissionMode === "UsageBasedAdmissionFairSharing";
}

function ofQueue(name: string, key: keyof Queue, what: string, need: Omit<Need, "path" | "user">): Need {
  return { path: ["queues", name, key], user: `the queue ${name} ${what}`, ...need };
}

/** Those that a queue has both where it takes jobs and where it runs them. */
function* atBothEnds(settings: Pick<SharedSettings, "queues" | "tenants">, isDispatched: boolean): Iterable<Need> {
  for (const [name, queue] of sortedEntries(settings.queues)) {
    const byUse = { section: "admissionFairSharing", gate: "AdmissionFairSharing" } as const;
    if (sharesByPastUse(queue)) yield ofQueue(name, "admissionScope", "shares by past use", byUse);
    if (isDispatched && preempts(queue)) yield ofQueue(name, "preemption", "preempts", { gate: ORCHESTRATION });
  }
  for (const each of localQueuesOf(settings).filter(({ name }) => name === DEFAULT_QUEUE)) {
    const user = `the LocalQueue ${addressOf(each)} is to take the jobs that name none`;
    yield { path: ["queues", each.clusterQueue], user, gate: "LocalQueueDefaulting" };
  }
}

function ofTopology(flavor: string): Need {
  const path = ["flavors", flavor, "topologyName"];
  return { path, user: `the flavor ${flavor} has a topology`, gate: "TopologyAwareScheduling" };
}

function* whereJobsRun(settings: Narrowed): Iterable<Need> {
  for (const share of sharesOf(settings, settings.quotas)) {
    const { name, queue } = share;
    const quotas = resourceGroupsOf(share).flatMap(({ flavors }) => flavors.flatMap(({ resources }) => resources));
    const since = { version: "0.18", field: "concurrentAdmissionPolicy" };
    if (queue.fairSharing) yield ofQueue(name, "fairSharing", "has a weight", { section: "fairSharing" });
    if (unlessEmpty(queue.flavorFungibility))
      yield ofQueue(name, "flavorFungibility", "says when to try the next flavor", { gate: "FlavorFungibility" });
    if (queue.concurrentAdmissionPolicy)
      yield ofQueue(name, "concurrentAdmissionPolicy", "tries its flavors at once", {
        gate: "ConcurrentAdmission",
        since,
      });
    if (quotas.some(({ lendingLimit }) => lendingLimit))
      yield ofQueue(name, "cohort", "limits what it lends", { gate: "LendingLimit" });
  }
  const withQuota = cohortSharesOf(settings).map(({ name }) => name);
  for (const [name, { parentName, fairSharing }] of sortedEntries(settings.cohorts)) {
    const path = ["cohorts", name];
    if (parentName || fairSharing || withQuota.includes(name))
      yield { path, user: `the cohort ${name} has settings of its own`, gate: "HierarchicalCohorts" };
    if (fairSharing)
      yield { path: [...path, "fairSharing"], user: `the cohort ${name} has a weight`, section: "fairSharing" };
  }
  for (const [name, { topologyName }] of sortedEntries(settings.flavors)) if (topologyName) yield ofTopology(name);
}

export function workerNeeds(settings: Narrowed): Need[] {
  return [...atBothEnds(settings, settings.mode !== "local"), ...whereJobsRun(settings)];
}

export function hubNeeds(settings: SharedSettings & Capacity, spokes: Readonly<Record<string, Capacity>>): Need[] {
  const names = routesOf(settings, spokes).map(({ name }) => name);
  const dispatched = { queues: entriesNamed(settings.queues, names), tenants: tenantsOf(settings, names) };
  const placed = Object.values(spokes).flatMap((spoke) =>
    flavorNamesOf(sharesOf(dispatched, spoke.quotas)).filter((name) => flavorOn(settings, spoke, name)?.topologyName),
  );
  return [
    ...atBothEnds(dispatched, true),
    ...uniqueBy(placed, String).map(ofTopology),
    ...workerNeeds({ ...narrow(settings, settings), mode: "local" }),
  ];
}

/** The least that a configuration must add to Kueue's defaults. */
export function configurationFor(needs: readonly Need[]): PlainObject {
  const gates = needs.flatMap(({ gate }) => (gate && OFF_BY_DEFAULT.includes(gate) ? [[gate, true]] : []));
  return {
    ...Object.fromEntries(needs.flatMap(({ section }) => (section ? [[section, SECTIONS[section]]] : []))),
    ...(gates.length > 0 && { featureGates: Object.fromEntries(gates) }),
  };
}
