/** A stack's sources, merged once. Each value can be traced back to where it was written. */

import { ANY, isPlainObject, moved, type Path, type PlainObject, startsWith, valueAt } from "../../components/common";
import type { Member } from "../model";
import type { Catalog } from "./catalog";
import { withTypes } from "./filled-types";
import type { Layer } from "./layers";
import { ManifestFile } from "./manifest-file";
import { isNothing, mergeLayers, profilesOf } from "./merge";
import { BUILT_IN } from "./schema";
import type { Sources } from "./sources";
import { hasPlaceholder, Variables } from "./variables";

/** Where a merged setting was written. */
export interface Origin {
  /** `file:line:column`, unless the value came from the engine alone. */
  readonly place: string | undefined;
  /** Its path in that file, which differs if it stands in a profile. */
  readonly path: Path;
  readonly profile?: string;
  /** It has a placeholder there, so it differs from one cluster to the next. */
  readonly isFilled?: boolean;
}

export interface Settings extends Sources {
  readonly catalog: Catalog;
  /** All layers as one, with each cluster's profiles merged into it. Marks are still in it. */
  readonly merged: PlainObject;
  /** Every cluster of the fleet, also in a group's stack, whose `merged` has only its own and the hub. */
  readonly members: readonly Member[];
  /** Where exactly this path was written: first the value that counts, then those that it overrides. */
  originsOf(path: Path): Origin[];
  /** The place of a value, or else of the nearest map above it that was written. */
  placeOf(path: Path): string | undefined;
}

const CLUSTER = ["clusters", ANY] as const;

/** True if a list, a scalar or a removal stands above `path`, so that nothing merges into it from beneath. */
function isSealed(data: unknown, path: Path): boolean {
  return path.some((_, length) => {
    const above = valueAt(data, path.slice(0, length));
    return above !== undefined && !isPlainObject(above);
  });
}

/** `files` is all layers as one, before any profile is merged into a cluster. */
function originsIn(newestFirst: readonly Layer[], files: PlainObject, path: Path, vars: unknown): Origin[] {
  const written = (spelling: Omit<Origin, "place">): Origin[] =>
    valueAt(files, spelling.path) === undefined
      ? []
      : newestFirst
          .filter(({ data }) => valueAt(data, spelling.path) !== undefined)
          .map((layer) => ({ ...spelling, place: layer.placeOf(spelling.path) }));
  if (!startsWith(path, [...CLUSTER, ANY])) return written({ path });
  const inProfiles = profilesOf(valueAt(files, path.slice(0, CLUSTER.length)))
    .toReversed()
    .map((profile) => ({ profile, path: moved(path, CLUSTER, ["profiles", profile]) }));
  const variables = isPlainObject(vars) ? new Variables(String(path[1]), vars) : undefined;
  const spellings = [{ path }, ...inProfiles].map((spelling) => {
    const at = variables?.asWritten(files, spelling.path) ?? spelling.path;
    const isFilled = variables && [...at, valueAt(files, at)].some(hasPlaceholder);
    return { ...spelling, path: at, ...(isFilled && { isFilled }) };
  });
  const sealed = spellings.findIndex((spelling) => isSealed(files, spelling.path));
  const own = (sealed < 0 ? spellings : spellings.slice(0, sealed + 1)).flatMap(written);
  if (!startsWith(path, [...CLUSTER, "images"])) return own;
  // A cluster's images are merged over the stack's. A `null` in the cluster does not remove the stack's.
  const shared = written({ path: moved(path, CLUSTER, []) });
  return own[0] && isNothing(valueAt(files, own[0].path)) && shared.length > 0 ? shared : [...own, ...shared];
}

export function mergeSources(sources: Sources): Settings {
  const { catalog = BUILT_IN, part } = sources;
  const keeps = ({ isHub, group }: Member): boolean => part?.group === undefined || isHub || group === part.group;
  const { files, members, problems, ...rest } = mergeLayers(sources.layers, sources.included, keeps);
  const merged = withTypes(catalog, rest.merged);
  const newestFirst = sources.layers.toReversed();
  const originsOf = (path: Path): Origin[] =>
    originsIn(newestFirst, files, path, valueAt(merged, [...path.slice(0, CLUSTER.length), "vars"]));
  const placeOf = (path: Path): string | undefined => {
    const inside = path.indexOf("fromFile", CLUSTER.length + 2) + 1;
    const file = valueAt(merged, path.slice(0, inside));
    if (file instanceof ManifestFile && path.length > inside) return file.placeOf(path.slice(inside));
    const [origin] = path.length > 0 ? originsOf(path) : [];
    if (origin) return origin.place;
    // Secrets and misspelt prefixes are in a file, but in no layer's data.
    const isData = path.length > 0 && valueAt(files, path.slice(0, 1)) !== undefined;
    const place = isData ? undefined : newestFirst.map((layer) => layer.placeOf(path)).find(Boolean);
    return place ?? (path.length > 0 ? placeOf(path.slice(0, -1)) : undefined);
  };
  return {
    ...sources,
    catalog,
    members,
    problems: [...sources.problems, ...problems],
    merged,
    originsOf,
    placeOf,
  };
}
