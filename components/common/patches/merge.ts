/** A strategic merge patch. An entry of a list keeps its place, and a new one goes last. */
import { isPlainObject, type PlainObject, sortedEntries, valueAt } from "../data";
import { formatPath, type Path } from "../paths";
import { isToken, ONLY_AT_RUN, REPLACE_WHOLE } from "./deferred";
import { PatchFailure } from "./failure";
import type { MergeKeys } from "./merge-keys";

const DIRECTIVE = "$patch";
const OTHER_DIRECTIVES = /^\$(retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
const KEY_DEFAULTS: PlainObject = { protocol: "TCP" };

function directiveOf(patch: unknown, path: Path): unknown {
  const other = isPlainObject(patch) && Object.keys(patch).find((key) => OTHER_DIRECTIVES.test(key));
  if (other) {
    const fix = "Use null, $patch: delete or $patch: replace.";
    throw new PatchFailure("unknown-key", [...path, other], `${other} is for kubectl alone`, fix);
  }
  const directive = valueAt(patch, [DIRECTIVE]);
  if ([undefined, "merge", "delete", "replace"].includes(directive as string)) return directive;
  throw new PatchFailure(
    "invalid-value",
    [...path, DIRECTIVE],
    "$patch has an unknown value",
    "Use delete or replace.",
  );
}

function computed(path: Path): PatchFailure {
  return new PatchFailure("conflict", path, `${formatPath(path)} ${ONLY_AT_RUN}`, REPLACE_WHOLE);
}

function mergeMap(base: unknown, patch: PlainObject, path: Path, keys: MergeKeys): PlainObject | undefined {
  const directive = directiveOf(patch, path);
  if (directive === "delete") return undefined;
  const kept = directive === "replace" ? undefined : base;
  if (isToken(kept)) throw computed(path);
  const merged = new Map(isPlainObject(kept) ? Object.entries(kept) : []);
  for (const [key, value] of sortedEntries(patch)) {
    if (key !== DIRECTIVE) merged.set(key, mergeValue(merged.get(key), value, [...path, key], keys));
  }
  return Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
}

/** Only the first field of a key is needed: a port that gives no protocol is the first one with its number. */
function isSameEntry(entry: unknown, patch: unknown, key: readonly string[]): boolean {
  return key.every((field) => {
    const wanted = valueAt(patch, [field]);
    return wanted === undefined || wanted === (valueAt(entry, [field]) ?? KEY_DEFAULTS[field]);
  });
}

function mergeEntry(list: unknown[], patch: unknown, path: Path, key: readonly string[], keys: MergeKeys): unknown[] {
  const [field] = key;
  if (field === undefined) return list.includes(patch) ? list : [...list, patch];
  if (!isPlainObject(patch) || (patch[field] ?? undefined) === undefined)
    throw new PatchFailure("missing-key", path, `this list merges by ${field}, which an entry lacks`, `Add ${field}.`);
  if (list.some((entry) => isToken(entry) || isToken(valueAt(entry, [field])))) throw computed(path.slice(0, -1));
  const index = list.findIndex((entry) => isSameEntry(entry, patch, key));
  const merged = mergeMap(list[index], patch, path, keys);
  return list.toSpliced(index < 0 ? list.length : index, 1, ...(merged ? [merged] : []));
}

function mergeList(base: unknown, patch: readonly unknown[], path: Path, keys: MergeKeys): unknown[] | undefined {
  // An entry that holds nothing but `$patch` speaks for the whole list.
  const forList = (entry: unknown): boolean => isPlainObject(entry) && Object.keys(entry).join() === DIRECTIVE;
  const directives = patch.map((entry, index) => forList(entry) && directiveOf(entry, [...path, index]));
  if (directives.includes("delete")) return undefined;
  const entries = [...patch.entries()].filter(([, entry]) => !forList(entry));
  const key = valueAt(keys, [path.filter((step) => typeof step === "string").join(".")]) as string[] | undefined;
  if (!key) {
    return entries.map(([index, entry]) => {
      if (directiveOf(entry, [...path, index]) !== "delete")
        return mergeValue(undefined, entry, [...path, index], keys) ?? null;
      const fix = "Write the whole list as it should be, or remove the entry with a json patch.";
      throw new PatchFailure("no-effect", [...path, index], "this list has no merge key, so it is replaced whole", fix);
    });
  }
  const kept = directives.includes("replace") ? undefined : base;
  if (isToken(kept)) throw computed(path);
  const start: unknown[] = Array.isArray(kept) ? kept : [];
  return entries.reduce((list, [index, entry]) => mergeEntry(list, entry, [...path, index], key, keys), start);
}

/** True for a part of a patch that only deletes. It must not create the maps and lists that lead to its place. */
function onlyDeletes(patch: unknown): boolean {
  if (patch === null || valueAt(patch, [DIRECTIVE]) === "delete") return true;
  const parts = isPlainObject(patch) || Array.isArray(patch) ? Object.values(patch) : [];
  return parts.length > 0 && parts.every(onlyDeletes);
}

function mergeValue(base: unknown, patch: unknown, path: Path, keys: MergeKeys): unknown {
  if (patch === undefined) return base;
  if (!Array.isArray(patch) && !isPlainObject(patch)) return patch ?? undefined;
  const merged = Array.isArray(patch) ? mergeList(base, patch, path, keys) : mergeMap(base, patch, path, keys);
  return base === undefined && onlyDeletes(patch) ? undefined : merged;
}

export function applyMerge(object: PlainObject, patch: PlainObject, keys: MergeKeys): PlainObject {
  const merged = mergeMap(object, patch, [], keys);
  if (merged) return merged;
  const fix = "Turn it off in the settings that it comes from.";
  throw new PatchFailure("conflict", [DIRECTIVE], "a patch cannot delete a whole object", fix);
}
