import { isPlainObject, type Path, valueAt } from "../../components/common";
import type { Layer } from "./layers";
import { isNothing, mergeFiles, profilesOf } from "./merge";

/** Where a merged setting was written. */
export interface Origin {
  /** `file:line:column`, unless the value came from the engine alone. */
  readonly place: string | undefined;
  /** Its path in that file, which differs if it stands in a profile. */
  readonly path: Path;
}

/** True if a list, a scalar or a removal stands above `path`, so that nothing merges into it from beneath. */
function isSealed(data: unknown, path: Path): boolean {
  return path.some((_, length) => {
    const above = valueAt(data, path.slice(0, length));
    return above !== undefined && !isPlainObject(above);
  });
}

/** Returns a function that lists where exactly this path was written: first the value that counts, then those it overrides. */
export function historian(layers: readonly Layer[]): (path: Path) => Origin[] {
  const merged = mergeFiles(layers);
  const mostSpecificFirst = layers.toReversed();
  const inFiles = (path: Path): Origin[] =>
    valueAt(merged, path) === undefined
      ? []
      : mostSpecificFirst
          .filter(({ data }) => valueAt(data, path) !== undefined)
          .map((layer) => ({ place: layer.placeOf(path), path }));
  return (path) => {
    const [top, cluster, ...rest] = path;
    if (top !== "clusters" || cluster === undefined || rest.length === 0) return inFiles(path);
    const profiles = profilesOf(valueAt(merged, [top, cluster])).toReversed();
    const spellings = [path, ...profiles.map((profile) => ["profiles", profile, ...rest])];
    const sealed = spellings.findIndex((spelling) => isSealed(merged, spelling));
    const own = (sealed < 0 ? spellings : spellings.slice(0, sealed + 1)).flatMap(inFiles);
    if (rest[0] !== "images") return own;
    // A cluster's images lie over the stack's, which a removal in the cluster does not reach.
    const shared = inFiles(rest);
    return own[0] && isNothing(valueAt(merged, own[0].path)) && shared.length > 0 ? shared : [...own, ...shared];
  };
}

/** Returns a function that finds the origin of a value, or else of the nearest map above it that was written. */
export function locator(layers: readonly Layer[]): (path: Path) => Origin | undefined {
  const historyOf = historian(layers);
  const mostSpecificFirst = layers.toReversed();
  // Secrets and misspelt prefixes are in a file, but in no layer's data.
  const outsideData = (path: Path): Origin | undefined => {
    if (layers.some(({ data }) => valueAt(data, path.slice(0, 1)) !== undefined) && path.length > 0) return undefined;
    const place = mostSpecificFirst.map((layer) => layer.placeOf(path)).find(Boolean);
    return place ? { place, path } : undefined;
  };
  const find = (path: Path): Origin | undefined =>
    path.length === 0 ? outsideData(path) : (historyOf(path)[0] ?? outsideData(path) ?? find(path.slice(0, -1)));
  return find;
}
