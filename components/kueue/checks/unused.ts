/** Warns of entries that reach no cluster. None is an error, so that a queue's last spoke can be removed. */
import { type Path, type Problems, sortedEntries } from "../../common";
import { lineOf } from "../cohorts";
import { localQueuesOf } from "../local-queues";
import { usesIn } from "../narrow";
import { cohortSharesOf, flavorNamesOf, sharesOf } from "../quotas";
import type { Capacity, SharedSettings } from "../settings";
import { warning } from "../warnings";
import { checkNearMiss } from "./values";

interface Mention {
  readonly name: string | undefined;
  /** Nothing for one that a cluster makes. */
  readonly path?: Path;
}

type Key = "topologies" | "cohorts" | "admissionChecks";

/** Each of these may also be named without an entry. */
function mentionsIn(settings: SharedSettings, capacities: readonly Capacity[]): Record<Key, Mention[]> {
  const queues = sortedEntries(settings.queues);
  const cohorts = [
    ...queues.map(([name, { cohort }]) => ({ name: cohort, path: ["queues", name, "cohort"] })),
    ...capacities.flatMap(cohortSharesOf).map(({ name }) => ({ name })),
  ];
  const parents = cohorts
    .flatMap(({ name }) => lineOf(settings, name))
    .map((name) => ({ name: lineOf(settings, name)[1], path: ["cohorts", name, "parentName"] }));
  return {
    topologies: [
      ...sortedEntries(settings.flavors).map(([name, each]) => ({
        name: each.topologyName,
        path: ["flavors", name, "topologyName"],
      })),
      ...capacities.flatMap(({ ownFlavors = {} }) =>
        Object.values(ownFlavors).map((each) => ({ name: each.topologyName })),
      ),
    ],
    cohorts: [...cohorts, ...parents],
    admissionChecks: [
      ...queues.flatMap(([queue, { admissionChecks }]) =>
        usesIn(admissionChecks).map(({ name }, index) => ({ name, path: ["queues", queue, "admissionChecks", index] })),
      ),
      ...capacities.flatMap(({ ownChecks = {} }) => Object.values(ownChecks).flatMap((uses) => usesIn(uses))),
    ],
  };
}

function* checkEntries(settings: SharedSettings, key: Key, mentions: readonly Mention[]): Problems {
  const named = new Set(mentions.map(({ name }) => name));
  const unused = Object.keys(settings[key]).filter((name) => !named.has(name));
  for (const name of unused.sort())
    yield warning(
      "kueue-unused-entry",
      [key, name],
      "Nothing names this, so it is not deployed.",
      "Name it, or remove it.",
    );
  for (const { name, path } of mentions)
    if (path && !Object.hasOwn(settings[key], name ?? "")) yield* checkNearMiss(path, name, key, unused);
}

/** `capacities` are those of all clusters. */
export function* checkUnused(settings: SharedSettings, capacities: readonly Capacity[]): Problems {
  const listed = new Set([
    ...Object.values(settings.queues).flatMap(({ flavors }) => flavors),
    ...flavorNamesOf(capacities.flatMap(cohortSharesOf)),
  ]);
  const served = new Set(capacities.flatMap(({ quotas }) => sharesOf(settings, quotas)).map(({ name }) => name));
  for (const name of Object.keys(settings.flavors).sort()) {
    const cause = "No queue lists this flavor, so it is not deployed.";
    if (!listed.has(name)) yield warning("kueue-unused-flavor", ["flavors", name], cause, "List it, or remove it.");
  }
  for (const name of Object.keys(settings.queues).sort()) {
    const cause = "No cluster has quota in this queue, so it is not deployed, and its jobs wait.";
    if (!served.has(name))
      yield warning("kueue-queue-without-quota", ["queues", name], cause, "Give a cluster quota in it, or remove it.");
  }
  const fed = new Set(localQueuesOf(settings).map(({ clusterQueue }) => clusterQueue));
  for (const [name, { namespaceSelector, cohort }] of sortedEntries(settings.queues)) {
    const cause = "This queue has no LocalQueue, no namespaceSelector and no cohort, so no job can use its quota.";
    if (!fed.has(name) && namespaceSelector === undefined && cohort === undefined)
      yield warning("kueue-queue-without-tenant", ["queues", name], cause, "List its tenants under namespaces.");
  }
  for (const [key, mentions] of Object.entries(mentionsIn(settings, capacities)))
    yield* checkEntries(settings, key as Key, mentions);
}
