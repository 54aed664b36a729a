/** The one way to compare two Kubernetes objects, field by field. */
import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type Path, valueAt } from "../components/common";

export interface Difference {
  /** In a list whose entries have distinct names, a step is the entry's name and not its index. */
  readonly path: Path;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** A list as a map from each entry's name, if those are distinct. */
function byName(list: readonly unknown[]): Map<string, unknown> | undefined {
  const entries = new Map(list.map((item) => [valueAt(item, ["name"]), item]));
  const named = entries.size === list.length && [...entries.keys()].every((name) => typeof name === "string");
  return named ? (entries as Map<string, unknown>) : undefined;
}

function sharedKeys(one: Map<string, unknown>, other: Map<string, unknown>): string[] {
  return [...one.keys()].filter((name) => other.has(name));
}

/** Sorted by path. A list of named entries in a new order is one difference, unless `ignoreOrder` is set. */
export function differences(first: unknown, second: unknown, { ignoreOrder = false } = {}): Difference[] {
  function inEntries(path: Path, before: Map<string, unknown>, after: Map<string, unknown>): Difference[] {
    const keys = [...new Set([...before.keys(), ...after.keys()])].sort();
    return keys.flatMap((key) => inValues([...path, key], before.get(key), after.get(key)));
  }

  function inLists(path: Path, before: readonly unknown[], after: readonly unknown[]): Difference[] {
    const [old, fresh] = [byName(before), byName(after)];
    if (old && fresh) {
      const comparable = ignoreOrder || isDeepStrictEqual(sharedKeys(old, fresh), sharedKeys(fresh, old));
      if (comparable) return inEntries(path, old, fresh);
    } else if (before.length === after.length && [...before, ...after].every(isPlainObject)) {
      return before.flatMap((item, index) => inValues([...path, index], item, after[index]));
    }
    return [{ path, before, after }];
  }

  function inValues(path: Path, before: unknown, after: unknown): Difference[] {
    if (isDeepStrictEqual(before ?? undefined, after ?? undefined)) return [];
    if (Array.isArray(before) && Array.isArray(after)) return inLists(path, before, after);
    // Each annotation and each key of a Secret is compared by itself, even if its whole map is added or removed.
    const opens = ["annotations", "data", "stringData"].includes(String(path.at(-1)));
    const [old, fresh] = opens ? [before ?? {}, after ?? {}] : [before, after];
    if (!isPlainObject(old) || !isPlainObject(fresh)) return [{ path, before, after }];
    return inEntries(path, new Map(Object.entries(old)), new Map(Object.entries(fresh)));
  }

  return inValues([], first, second);
}
