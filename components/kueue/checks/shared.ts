/** Rules on the settings that all clusters share. */
import { error, type Problems, sortedEntries, under } from "../../common";
import { lineOf } from "../cohorts";
import { allTenants } from "../local-queues";
import { entryOf } from "../quotas";
import type { SharedSettings } from "../settings";
import { checkDefinitions } from "./admission";
import { checkFlavor, checkTopology } from "./flavors";
import { checkQueue } from "./queues";
import { checkExistingNamespaces, checkTenants } from "./tenants";
import { checkRepeats, checkWeight } from "./values";

function* checkCohorts(settings: SharedSettings): Problems {
  for (const [name, cohort] of sortedEntries(settings.cohorts)) {
    const line = lineOf(settings, name);
    const isInCycle = entryOf(settings.cohorts, line.at(-1) ?? name)?.parentName === name;
    if (isInCycle && line.every((other) => name <= other)) {
      const cause = `These cohorts are each other's parents, so Kueue would admit nothing in them: ${[...line, name].join(" > ")}.`;
      yield error("conflict", [name, "parentName"], cause, "Remove one parentName.");
    }
    yield* under([name], checkWeight(cohort));
  }
}

export function* checkShared(settings: SharedSettings): Problems {
  yield* checkRepeats("frameworks", settings.frameworks);
  for (const [name, flavor] of sortedEntries(settings.flavors)) yield* under(["flavors", name], checkFlavor(flavor));
  for (const [name, each] of sortedEntries(settings.topologies))
    yield* under(["topologies", name], checkTopology(each));
  for (const [name, each] of sortedEntries(settings.queues)) yield* under(["queues", name], checkQueue(settings, each));
  yield* under(["cohorts"], checkCohorts(settings));
  yield* under(["admissionChecks"], checkDefinitions(settings));
  yield* checkTenants(settings);
  yield* checkExistingNamespaces(allTenants(settings), settings.existingNamespaces);
}
