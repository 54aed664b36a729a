import { isDeepStrictEqual } from "node:util";
import { type Patcher, type PatchStep, valueAt } from "../common";
import type { KueueWorker } from "./args";
import { payloadOf } from "./ocm/manifests";
import type { Capacity, SharedSettings } from "./settings";

function changesQuota({ before, after }: PatchStep): boolean {
  const differs = (key: string): boolean =>
    !isDeepStrictEqual(valueAt(before, ["spec", key]), valueAt(after, ["spec", key]));
  return (
    ["ClusterQueue", "Cohort"].includes(String(before.kind)) &&
    ["resourceGroups", "cohortName", "parentName"].some(differs)
  );
}

/** What the hub cannot derive from a spoke's settings. Call it once the spoke's own objects have been made. */
export function effectsOfPatches(
  spoke: SharedSettings & Capacity,
  patcher: Patcher,
): Pick<KueueWorker, "delivered" | "hasPatchedQuota"> {
  const payload = spoke.mode === "ocm" && patcher.hasPatches ? payloadOf(spoke, spoke) : [];
  const delivered = payload.map((object) => patcher.apply("kueue", object));
  return {
    ...(delivered.some((object, index) => object !== payload[index]) && { delivered }),
    ...(patcher.steps.some(changesQuota) && { hasPatchedQuota: true }),
  };
}
