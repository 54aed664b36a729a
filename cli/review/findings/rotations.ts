import { groupBy, uniqueBy } from "../../../components/common";
import { clusterIdOf } from "../../../fleet/recording/recording";
import { suppliedIn } from "../../../fleet/recording/sections";
import { type Step, subjectOf } from "../compare/comparison";
import type { Places } from "./places";

/** A credential that gets a new value. */
export interface Rotation {
  readonly cluster: string;
  /** Its key under `rotate`, or its entry in `flotilla:secrets`. */
  readonly credential: string;
  readonly source: "generated" | "supplied";
  /** For a generated credential, its old and new generation. They are equal if another change regenerates it. */
  readonly from?: number;
  readonly to?: number;
}

/** A rotation either replaces a resource, or makes one for the new generation beside that of the old. */
function generatedRotations(steps: readonly Step[], places: Places): Rotation[] {
  const credentialOf = (step: Step): string | undefined => subjectOf(step).traits?.rotation?.credential;
  const groups = groupBy(steps.filter(credentialOf), (step) => `${clusterIdOf(subjectOf(step))} ${credentialOf(step)}`);
  return [...groups.values()].flatMap((own): Rotation[] => {
    const newest = (side: "before" | "after"): number =>
      Math.max(...own.flatMap((step) => step[side]?.traits?.rotation?.generation ?? []));
    const [from, to] = [newest("before"), newest("after")];
    if (!Number.isFinite(from + to) || (from === to && !own.some(({ op }) => op === "replace"))) return [];
    const cluster = places.of(subjectOf(own[0])).name;
    return [{ cluster, credential: String(credentialOf(own[0])), source: "generated", from, to }];
  });
}

function suppliedRotations(steps: readonly Step[], places: Places): Rotation[] {
  const rotations = steps.flatMap(({ before, after, fields }): Rotation[] => {
    if (!before || !after || !fields.some(({ hidden }) => hidden === "secret")) return [];
    const old = suppliedIn(before);
    return [...suppliedIn(after)]
      .filter(([name, tag]) => (old.get(name) ?? tag) !== tag)
      .map(([credential]) => ({ cluster: places.of(after).name, credential, source: "supplied" }));
  });
  return uniqueBy(rotations, ({ cluster, credential }) => `${cluster} ${credential}`);
}

export function findRotations(steps: readonly Step[], places: Places): Rotation[] {
  return [...generatedRotations(steps, places), ...suppliedRotations(steps, places)];
}
