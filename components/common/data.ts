import type { Path } from "./paths";

export type PlainObject = Record<string, unknown>;

/** True for maps, and false for lists, Outputs and other class instances. */
export function isPlainObject(value: unknown): value is PlainObject {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function valueAt(data: unknown, path: Path): unknown {
  let value = data;
  for (const step of path) {
    if (!(isPlainObject(value) || Array.isArray(value)) || !Object.hasOwn(value, step)) return undefined;
    value = (value as PlainObject)[step];
  }
  return value;
}

/** Maps merge, and anything else in `over` replaces. Neither argument is changed. */
export function deepMerge<T>(base: T, over: T): T {
  if (over === undefined) return base;
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, deepMerge(valueAt(base, [key]), value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Pulumi hands map keys over sorted, so whatever turns a map into a list or text sorts it too. */
export function sortedEntries<T>(map: Readonly<Record<string, T>>): [string, T][] {
  return Object.keys(map)
    .sort()
    .map((key) => [key, map[key] as T]);
}

export function mapValues<T, U>(
  map: Readonly<Record<string, T>>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(sortedEntries(map).map(([key, value]) => [key, change(value, key)]));
}

/** A copy with sorted keys and no `undefined`, so that equal data gives equal bytes. */
export function canonical<T>(value: T): T {
  if (Array.isArray(value)) return value.map(canonical) as T;
  if (!isPlainObject(value)) return value;
  const entries = sortedEntries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, canonical(item)])) as T;
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Pairs each item with the first one that has the same key, if that is another. */
export function repeats<T>(items: Iterable<T>, keyOf: (item: T) => string): [item: T, first: T][] {
  return [...groupBy(items, keyOf).values()].flatMap(([first, ...rest]) => rest.map((item): [T, T] => [item, first]));
}

/** One item for each key: the last, in the place of the first. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...new Map(Array.from(items, (item) => [keyOf(item), item])).values()];
}

/** Leaves an empty list or map out of a manifest. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

/** A copy without the keys that are null, which to Kubernetes are not set. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(entries.map(([key, part]) => [key, withoutNulls(part)]));
}
