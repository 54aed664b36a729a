/** What a patch of one object means for the pods of another. */
import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type PlainObject, valueAt } from "../data";
import { CHECKSUM_PREFIX, rollOnChange } from "../rollout";
import { keysAt, POD_METADATA } from "./guards";

export const POD_LABELS = [...POD_METADATA, "labels"];
const POD_ANNOTATIONS = [...POD_METADATA, "annotations"];

/** The entries of a ConfigMap that differ, with their new values. */
export function changedEntries(before: PlainObject, after: PlainObject): unknown[] {
  return ["data", "binaryData"].flatMap((part) =>
    [...new Set([...keysAt(before, [part]), ...keysAt(after, [part])])]
      .sort()
      .filter((key) => !isDeepStrictEqual(valueAt(before, [part, key]), valueAt(after, [part, key])))
      .map((key) => [key, valueAt(after, [part, key]) ?? null]),
  );
}

function configMapsIn(value: unknown): unknown[] {
  if (!isPlainObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, part]) =>
    /^configMap(Ref|KeyRef)?$/.test(key) ? [valueAt(part, ["name"])] : configMapsIn(part),
  );
}

/**
 * A component computes its checksums before any patch. So a workload that rolls by checksum gets one more, of what
 * patches have changed in the ConfigMaps that it reads. A Job does not: it would run again.
 */
export function rolledByPatches(workload: PlainObject, changesIn: (configMap: unknown) => unknown[]): PlainObject {
  const rolls = keysAt(workload, POD_ANNOTATIONS).some((key) => key.startsWith(CHECKSUM_PREFIX));
  if (!rolls || workload.kind === "Job") return workload;
  const changes = [...new Set(configMapsIn(workload.spec))].sort().flatMap(changesIn);
  if (changes.length === 0) return workload;
  const rolled = structuredClone(workload);
  Object.assign(valueAt(rolled, POD_ANNOTATIONS) as PlainObject, rollOnChange("patched-config", changes));
  return rolled;
}

/** A label by which `object` selects the pods of `before`, and that the pods of `after` no longer have. */
export function lostLabel(object: PlainObject, before: PlainObject, after: PlainObject): string | undefined {
  const selector = valueAt(object, ["spec", "selector"]) ?? valueAt(object, ["spec", "podSelector"]);
  const exact = object.kind === "Service" ? selector : valueAt(selector, ["matchLabels"]);
  const labelOf = (workload: PlainObject, key: string): unknown => valueAt(workload, [...POD_LABELS, key]);
  const keys = keysAt(exact, []);
  if (keys.some((key) => labelOf(before, key) !== valueAt(exact, [key]))) return undefined;
  const expressions = [valueAt(selector, ["matchExpressions"]) ?? []].flat();
  return [...keys, ...expressions.map((each) => String(valueAt(each, ["key"])))].find(
    (key) => labelOf(before, key) !== undefined && labelOf(before, key) !== labelOf(after, key),
  );
}
