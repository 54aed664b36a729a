import {
  error,
  isPlainObject,
  mapValues,
  type PlainObject,
  type Problem,
  suggest,
  valueAt,
} from "../../components/common";
import type { Layer } from "./layers";
import { BLANK, Fault, REMOVED } from "./marks";

const BLANK_REMOVAL = new Fault(
  "This key has no value. YAML reads that as null, which would remove all that it inherits.",
  "Write null if you mean that. Otherwise give it a value, or delete the line.",
  "would-lose",
);

/** True for `null`, a key without a value, and a removal. */
export function isNothing(value: unknown): boolean {
  return value === undefined || value === null || value === BLANK || value === REMOVED;
}

/** Maps merge, and anything else replaces. A removal stays as a mark, so that it also hides what a profile gives. */
function mergePair(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (over === null && base !== undefined) return REMOVED;
  if (over === BLANK && !isNothing(base)) return BLANK_REMOVAL;
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  return { ...base, ...mapValues(over, (value, key) => mergePair(valueAt(base, [key]), value)) };
}

/** The profiles that a cluster names, in order. The schema refuses anything else in the list. */
export function profilesOf(cluster: unknown): string[] {
  const names = valueAt(cluster, ["profiles"]);
  return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
}

function checkProfiles(profiles: unknown): Problem[] {
  const isReported = (value: unknown): boolean => isNothing(value) || value instanceof Fault;
  if (isReported(profiles)) return [];
  if (!isPlainObject(profiles))
    return [error("wrong-type", ["profiles"], "This must be a map.", "Write it as name: {part of a cluster}.")];
  return Object.entries(profiles).flatMap(([name, profile]) => {
    if (isReported(profile)) return [];
    if (!isPlainObject(profile))
      return [error("wrong-type", ["profiles", name], "This must be a map.", "Give it keys of a cluster.")];
    if (isNothing(profile.profiles)) return [];
    return [
      error(
        "unknown-key",
        ["profiles", name, "profiles"],
        "A profile cannot name profiles.",
        "List them all in the cluster.",
      ),
    ];
  });
}

/** Extended files, then the stack's own; within a cluster, its profiles, then its own keys. Marks stay in the data. */
export function mergeLayers(layers: readonly Layer[]): {
  files: PlainObject;
  merged: PlainObject;
  problems: Problem[];
} {
  const data = layers.map((layer) => layer.data).reduce<unknown>(mergePair, {}) as PlainObject;
  const problems = checkProfiles(data.profiles);
  const profiles = isPlainObject(data.profiles) ? data.profiles : {};
  const known = Object.keys(profiles).filter((name) => !isNothing(profiles[name]));
  const withProfiles = (cluster: unknown, name: string): unknown => {
    if (!isPlainObject(cluster) || !Array.isArray(cluster.profiles)) return cluster;
    const parts = cluster.profiles.map((profile: unknown, index) => {
      if (typeof profile !== "string") return {};
      const part = valueAt(profiles, [profile]);
      if (isNothing(part) && !(data.profiles instanceof Fault)) {
        const fix = suggest(profile, known, "Add it to flotilla:profiles.");
        problems.push(
          error("unknown-name", ["clusters", name, "profiles", index], `There is no profile "${profile}".`, fix),
        );
      }
      return isPlainObject(part) ? part : {};
    });
    return [...parts, cluster].reduce<unknown>(mergePair, {});
  };
  return {
    files: data,
    merged: isPlainObject(data.clusters) ? { ...data, clusters: mapValues(data.clusters, withProfiles) } : data,
    problems,
  };
}
