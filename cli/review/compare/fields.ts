import { isDeepStrictEqual } from "node:util";
import { CHECKSUM_PREFIX, isPlainObject, type Path, placeholder, valueAt } from "../../../components/common";
import type { RecordedResource } from "../../../fleet/recording/recording";

/** What stands in a live comparison for a value that the engine hides, or does not know yet. */
export const SECRET = "[secret]";
export const UNKNOWN = "[known after up]";

export interface FieldChange {
  /** In a list whose entries have distinct names, a step is the entry's name and not its index. */
  readonly path: Path;
  readonly before?: unknown;
  readonly after?: unknown;
  /** Why both values are left out. A checksum tells a reader nothing, and would make equal changes look different. */
  readonly hidden?: "secret" | "checksum";
}

/** Reads a path as Pulumi writes one: `a.b[0]["c.d"]`. Indexes become text. */
export function parsePath(text: string): string[] {
  return Array.from(text.matchAll(/"([^"]*)"|[^.[\]"]+/g), ([bare, quoted]) => quoted ?? bare);
}

/** A list as a map from each entry's name, if those are distinct. */
function byName(list: readonly unknown[]): Map<string, unknown> | undefined {
  const entries = new Map(list.map((item) => [valueAt(item, ["name"]), item]));
  const named = entries.size === list.length && [...entries.keys()].every((name) => typeof name === "string");
  return named ? (entries as Map<string, unknown>) : undefined;
}

function diffEntries(path: Path, before: Map<string, unknown>, after: Map<string, unknown>): FieldChange[] {
  const keys = [...new Set([...before.keys(), ...after.keys()])].sort();
  return keys.flatMap((key) => diffValues([...path, key], before.get(key), after.get(key)));
}

function diffLists(path: Path, before: readonly unknown[], after: readonly unknown[]): FieldChange[] {
  const [old, fresh] = [byName(before), byName(after)];
  if (old && fresh) {
    const shared = (one: Map<string, unknown>, other: Map<string, unknown>): string[] =>
      [...one.keys()].filter((name) => other.has(name));
    if (isDeepStrictEqual(shared(old, fresh), shared(fresh, old))) return diffEntries(path, old, fresh);
  } else if (before.length === after.length && [...before, ...after].every(isPlainObject)) {
    return before.flatMap((item, index) => diffValues([...path, index], item, after[index]));
  }
  return [{ path, before, after }];
}

function diffValues(path: Path, before: unknown, after: unknown): FieldChange[] {
  if (isDeepStrictEqual(before ?? undefined, after ?? undefined)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(path, before, after);
  // Each annotation and each key of a Secret is judged by itself, also when its whole map comes or goes.
  const opens = ["annotations", "data", "stringData"].includes(String(path.at(-1)));
  const [old, fresh] = opens ? [before ?? {}, after ?? {}] : [before, after];
  if (!isPlainObject(old) || !isPlainObject(fresh)) return [{ path, before, after }];
  return diffEntries(path, new Map(Object.entries(old)), new Map(Object.entries(fresh)));
}

function hiddenAs({ inputs }: RecordedResource, { path, before, after }: FieldChange): FieldChange["hidden"] {
  // The text around a placeholder is hidden too: it is in a Secret because its owner does not want it shown.
  if (inputs.kind === "Secret" && (path[0] === "data" || path[0] === "stringData")) return "secret";
  if (String(path.at(-1)).startsWith(CHECKSUM_PREFIX)) return "checksum";
  const standsIn = (value: unknown): boolean =>
    typeof value === "string" && (value === SECRET || value.startsWith(placeholder()));
  return standsIn(before) || standsIn(after) ? "secret" : undefined;
}

/** The inputs that differ, with no secret among the values. */
export function diffFields(before: RecordedResource, after: RecordedResource): FieldChange[] {
  return diffValues([], before.inputs, after.inputs).map((field) => {
    const hidden = hiddenAs(after, field);
    return hidden ? { path: field.path, hidden } : field;
  });
}
