import { isDeepStrictEqual } from "node:util";
import { Patcher, type PatchStep, type ScopeSettings, valueAt } from "../common";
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

/** What the hub cannot derive from a spoke's settings. `patcher` must have seen the spoke's own queues. */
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

/** The same, for a spoke that another stack deploys. That stack reports a patch that fails. */
export function foreseenEffects(
  spoke: SharedSettings & Capacity,
  patches: ScopeSettings["patches"],
): ReturnType<typeof effectsOfPatches> {
  const patcher = new Patcher(patches, true);
  if (patcher.hasPatches && spoke.mode !== "ocm")
    for (const { metadata, ...rest } of payloadOf(spoke, spoke))
      patcher.apply("kueue", { ...rest, metadata: { annotations: {}, ...metadata } });
  return effectsOfPatches(spoke, patcher);
}
