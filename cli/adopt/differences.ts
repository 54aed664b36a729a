import { isDeepStrictEqual } from "node:util";
import { formatPath, isPlainObject, type Path, type PlainObject, valueAt } from "../../components/common";

export interface Difference {
  readonly action: "drops" | "changes";
  readonly path: string;
}

/** A map, or a list of named things as a map, so that a removed container does not shift the rest. */
function asMap(value: unknown): PlainObject | undefined {
  if (isPlainObject(value)) return value;
  const named = Array.isArray(value) && value.every((item) => typeof valueAt(item, ["name"]) === "string");
  return named ? Object.fromEntries(value.map((item) => [item.name, item])) : undefined;
}

/** The fields of `before` that `after` lacks or changes. It gives no values, which may be secret. */
export function differences(before: unknown, after: unknown, path: Path = []): Difference[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (after === undefined) return [{ action: "drops", path: formatPath(path) }];
  const [old, fresh] = [asMap(before), asMap(after)];
  if (!old || !fresh) return [{ action: "changes", path: formatPath(path) }];
  return Object.keys(old).flatMap((key) => differences(old[key], valueAt(fresh, [key]), [...path, key]));
}
