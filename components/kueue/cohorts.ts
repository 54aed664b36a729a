import { entryOf } from "./quotas";
import type { SharedSettings } from "./settings";

/** A cohort, then its parent, and so on up. It ends before a repeat, so that the checks can run on a cycle. */
export function lineOf({ cohorts }: Pick<SharedSettings, "cohorts">, first: string | undefined): string[] {
  const line: string[] = [];
  for (let name = first; name !== undefined && !line.includes(name); name = entryOf(cohorts, name)?.parentName)
    line.push(name);
  return line;
}

/** Every cohort that has an entry, or that a queue or another cohort names. */
export function allCohorts(settings: Pick<SharedSettings, "cohorts" | "queues">): Set<string> {
  const named = [...Object.values(settings.queues).map(({ cohort }) => cohort), ...Object.keys(settings.cohorts)];
  return new Set(named.flatMap((name) => lineOf(settings, name)));
}
