import { deepMerge, isPlainObject, mapValues, type Path, type PlainObject, valueAt } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import type { Catalog } from "./catalog";
import { isNothing } from "./merge";
import type { Origin, Settings } from "./settings";
import { settle } from "./settle";

/** One value of a cluster's merged settings. Maps, and lists that hold maps, are told part by part. */
export interface Setting {
  /** From the cluster. */
  readonly path: Path;
  /** `null` for a key that was removed, and `false` for a component that was turned off. */
  readonly value: unknown;
  /** Where it was written, then each place that it overrides. Empty for a default. */
  readonly origins: readonly Origin[];
}

function hasContent(value: unknown): boolean {
  return isPlainObject(value) ? Object.values(value).some(hasContent) : !Array.isArray(value) || value.length > 0;
}

/** What was written, and each default that is not empty. */
function withDefaults(written: unknown, parsed: unknown): unknown {
  if (!isPlainObject(parsed)) return written === undefined ? parsed : written;
  const own = written ?? {};
  // A schema may reshape a pasted format, as by taking off its wrapper key.
  if (!isPlainObject(own) || Object.keys(own).some((key) => !Object.hasOwn(parsed, key))) return written;
  const shown = Object.entries(parsed).filter(
    ([key, value]) => Object.hasOwn(own, key) || (value !== undefined && hasContent(value)),
  );
  return Object.fromEntries(shown.map(([key, value]) => [key, withDefaults(valueAt(own, [key]), value)]));
}

/** Adds the keys that were set to `null` or `false`, so that users see why a setting is missing. */
function withRemovals(catalog: Catalog, shown: unknown, merged: unknown, path: Path): unknown {
  if (!isPlainObject(shown) || !isPlainObject(merged)) return shown;
  const restored = mapValues(merged, (value, key) => {
    if (Object.hasOwn(shown, key)) return withRemovals(catalog, shown[key], value, [...path, key]);
    return catalog.isSwitch([...path, key]) && !isNothing(value) ? false : null;
  });
  return { ...shown, ...restored };
}

function partsOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return value.some(isPlainObject) ? [...value.entries()] : [];
  return isPlainObject(value) ? Object.entries(value) : [];
}

/** Every setting of a cluster, in the schema's order. `cluster` must come from the same settings. */
export function explain({ catalog, merged, originsOf }: Settings, cluster: Cluster): Setting[] {
  const at = clusterPath(cluster);
  const { data } = settle(catalog, merged);
  const own = valueAt(data, at) as PlainObject;
  const written = data.images ? deepMerge<PlainObject>({ images: data.images }, own) : own;
  const { name: _, switchedOff: __, fleet: ___, id, ...parsed } = cluster;
  const shown = withRemovals(catalog, withDefaults(written, { id, ...parsed }), valueAt(merged, at), at);
  const flatten = (value: unknown, path: Path): Setting[] => {
    const parts = partsOf(value);
    if (parts.length === 0) return [{ path, value, origins: originsOf([...at, ...path]) }];
    return parts.flatMap(([step, part]) => flatten(part, [...path, step]));
  };
  return flatten(shown, []);
}
