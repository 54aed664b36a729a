import { type Step, subjectOf } from "../compare/comparison";
import type { FieldChange } from "../compare/fields";
import { describeResource, isReported } from "./changes";
import type { Places } from "./places";

/** An object that somebody changed or deleted in the cluster. */
export interface Drift {
  readonly cluster: string;
  readonly object: string;
  readonly resource: string;
  readonly missing: boolean;
  /** From what was applied to what is there now. */
  readonly fields: readonly FieldChange[];
}

export function findDrift(refreshes: readonly Step[], places: Places): Drift[] {
  return refreshes.flatMap((step) => {
    const subject = step.before ?? subjectOf(step);
    if (!isReported(subject)) return [];
    const where = { cluster: places.of(subject).name, object: describeResource(subject), resource: subject.name };
    return { ...where, missing: step.op === "delete", fields: step.fields };
  });
}
