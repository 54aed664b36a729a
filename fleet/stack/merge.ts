import {
  deepMerge,
  error,
  isPlainObject,
  mapValues,
  type PlainObject,
  type Problem,
  suggest,
  valueAt,
} from "../../components/common";
import { COMPONENT_KEYS } from "./schema";
import type { Layer } from "./sources";

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isPlainObject(value)) return value;
  const kept = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutNulls(item)]));
}

function withoutSwitchedOff(map: PlainObject, keys: readonly string[]): PlainObject {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => !(value === false && keys.includes(key))));
}

/** The profiles that a cluster names, in order. Anything else in the list is the schema's to refuse. */
export function profilesOf(cluster: unknown): string[] {
  const names = valueAt(cluster, ["profiles"]);
  return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
}

/** Nulls stay until the profiles are in, so that a cluster can remove a profile's key. */
export function mergeFiles(layers: readonly Layer[]): PlainObject {
  return layers.reduce<PlainObject>((merged, layer) => deepMerge(merged, layer.data), {});
}

function checkProfiles(profiles: unknown): Problem[] {
  if (!isPlainObject(profiles))
    return [error(["profiles"], "This must be a map.", "Write it as name: {part of a cluster}.")];
  return Object.entries(profiles).flatMap(([name, profile]) => {
    if (profile === null) return [];
    if (!isPlainObject(profile))
      return [error(["profiles", name], "This must be a map.", "Give it keys of a cluster.")];
    if (!("profiles" in profile)) return [];
    return [error(["profiles", name, "profiles"], "A profile cannot name profiles.", "List them all in the cluster.")];
  });
}

/** Extended files, then the stack's own; within a cluster, its profiles, then its own keys. */
export function mergeLayers(layers: readonly Layer[]): { data: unknown; problems: Problem[] } {
  const { profiles: declared, ...data } = mergeFiles(layers);
  const profiles = declared ?? {};
  const problems = checkProfiles(profiles);
  const withProfiles = (cluster: unknown, name: string): unknown => {
    if (!isPlainObject(cluster)) return cluster;
    const parts = profilesOf(cluster).map((profile, index) => {
      const part = valueAt(profiles, [profile]) ?? undefined;
      if (part === undefined) {
        const fix = suggest(profile, Object.keys(profiles), "Add it to flotilla:profiles.");
        problems.push(error(["clusters", name, "profiles", index], `There is no profile "${profile}".`, fix));
      }
      return isPlainObject(part) ? part : {};
    });
    return withoutSwitchedOff([...parts, cluster].reduce(deepMerge), COMPONENT_KEYS);
  };
  if (isPlainObject(data.clusters)) data.clusters = mapValues(data.clusters, withProfiles);
  return { data: withoutNulls(withoutSwitchedOff(data, ["kueue"])), problems };
}
