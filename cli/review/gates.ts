import type { Action } from "./findings/changes";
import { blocksDeployment } from "./findings/stacks";
import type { Report } from "./report";

function performs(action: Action): (report: Report) => boolean {
  return ({ changes, others }) => [...changes, ...others].some((change) => change.action === action);
}

/** What `--fail-on` can name. */
export const GATES = {
  create: performs("create"),
  update: performs("update"),
  replace: performs("replace"),
  delete: (report) => performs("delete")(report) || report.charts.some(({ uninstalls }) => uninstalls),
  restart: ({ restarts }) => restarts.length > 0,
  rotate: ({ rotations }) => rotations.length > 0,
  grant: ({ access }) => access.some(({ grants }) => grants.length > 0),
  admin: ({ access }) => access.some(({ alarms }) => alarms),
  blocked: ({ changes, hazards }) => changes.some(({ blocked }) => blocked) || hazards.some(blocksDeployment),
  drift: ({ drift }) => drift.length > 0,
  skipped: ({ skipped }) => skipped.some(({ excluded }) => !excluded),
} satisfies Record<string, (report: Report) => boolean>;

export type Gate = keyof typeof GATES;

export function isGate(name: string): name is Gate {
  return Object.hasOwn(GATES, name);
}

/** Why the report fails these gates, if it does. A review that cannot see everything passes none. */
export function gateFailure(report: Report, gates: readonly Gate[]): string | undefined {
  const hit = gates.filter((gate) => GATES[gate](report));
  if (hit.length > 0) return `Failing because of --fail-on ${hit.join()}.`;
  if (gates.length === 0 || report.programChanges.length === 0) return undefined;
  return `Failing because of --fail-on ${gates.join()}: the project's program has changed, so this review cannot rule that out.`;
}
