import {
  error,
  isPlainObject,
  mapValues,
  type PlainObject,
  type Problem,
  sortedEntries,
  suggest,
  valueAt,
} from "../../components/common";
import type { Member } from "../model";
import type { Included } from "./included";
import type { Layer } from "./layers";
import { BLANK, Fault, REMOVED } from "./marks";
import { Variables } from "./variables";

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

/** A cluster's profiles and then its own keys. */
class Parts {
  private readonly variables?: Variables;

  constructor(
    private readonly name: string,
    private readonly parts: readonly PlainObject[],
    included?: Included,
  ) {
    const vars = parts.map((part) => part.vars).reduce(mergePair, undefined);
    this.variables = isPlainObject(vars) ? new Variables(name, vars, included) : undefined;
  }

  /** Each part is filled in first, so that a key merges with the same key of another part however each spells it. */
  merged(): unknown {
    return this.parts.map((part) => this.variables?.fillPart(part) ?? part).reduce(mergePair, {});
  }

  member(): Member {
    const textAt = (key: string): string | undefined => {
      const written = this.parts.findLast((part) => part[key] !== undefined)?.[key];
      const text = typeof written === "string" ? (this.variables?.fill(written) ?? written) : undefined;
      return typeof text === "string" ? text : undefined;
    };
    return { name: this.name, id: textAt("id") ?? this.name, isHub: textAt("role") === "hub", group: textAt("group") };
  }
}

function checkProfileNames(data: PlainObject, name: string, cluster: unknown): Problem[] {
  const [names, profiles] = [valueAt(cluster, ["profiles"]), isPlainObject(data.profiles) ? data.profiles : {}];
  if (!Array.isArray(names) || data.profiles instanceof Fault) return [];
  return names.flatMap((profile: unknown, index) => {
    if (typeof profile !== "string" || !isNothing(valueAt(profiles, [profile]))) return [];
    const known = Object.keys(profiles).filter((each) => !isNothing(profiles[each]));
    const fix = suggest(profile, known, "Add it to flotilla:profiles.");
    return error("unknown-name", ["clusters", name, "profiles", index], `There is no profile "${profile}".`, fix);
  });
}

export interface Merged {
  /** All layers as one, before any profile is merged into a cluster. */
  readonly files: PlainObject;
  readonly merged: PlainObject;
  /** Every cluster, also those that `keeps` has left out. */
  readonly members: readonly Member[];
  readonly problems: readonly Problem[];
}

/** Extended files, then the stack's own; within a cluster, its profiles, then its own keys. Marks stay in the data. */
export function mergeLayers(
  layers: readonly Layer[],
  included?: Included,
  keeps = (_: Member): boolean => true,
): Merged {
  const files = layers.map((layer) => layer.data).reduce<unknown>(mergePair, {}) as PlainObject;
  const [problems, members] = [checkProfiles(files.profiles), [] as Member[]];
  if (!isPlainObject(files.clusters)) return { files, merged: files, members, problems };
  const clusters = sortedEntries(files.clusters).flatMap(([name, cluster]) => {
    if (!isPlainObject(cluster)) return [[name, cluster]];
    const profiles = profilesOf(cluster).map((profile) => valueAt(files.profiles, [profile]));
    const parts = new Parts(name, [...profiles.filter(isPlainObject), cluster], included);
    const member = parts.member();
    members.push(member);
    if (!keeps(member)) return [];
    problems.push(...checkProfileNames(files, name, cluster));
    return [[name, parts.merged()]];
  });
  return { files, merged: { ...files, clusters: Object.fromEntries(clusters) }, members, problems };
}
