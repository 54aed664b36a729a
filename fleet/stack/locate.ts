import { type Path, valueAt } from "../../components/common";
import { mergeFiles, profilesOf } from "./merge";
import type { Layer } from "./sources";

/** Where a merged setting was written. */
export interface Origin {
  /** `file:line:column`, unless the value came from the engine alone. */
  readonly place: string | undefined;
  /** Its path in that file, which differs if it stands in a profile. */
  readonly path: Path;
}

/** Returns a function that finds the origin of a value, or else of the nearest map above it that was written. */
export function locator(layers: readonly Layer[]): (path: Path) => Origin | undefined {
  const merged = mergeFiles(layers);
  const mostSpecificFirst = layers.toReversed();
  const spellings = (path: Path): Path[] => {
    const [top, cluster, ...rest] = path;
    if (top !== "clusters" || cluster === undefined || rest.length === 0) return [path];
    const profiles = profilesOf(valueAt(merged, [top, cluster])).toReversed();
    return [
      path,
      ...profiles.map((profile) => ["profiles", profile, ...rest]),
      ...(rest[0] === "images" ? [rest] : []),
    ];
  };
  const find = (path: Path): Origin | undefined => {
    if (path.length === 0) return undefined;
    for (const spelling of spellings(path)) {
      const layer = mostSpecificFirst.find(({ data }) => valueAt(data, spelling) !== undefined);
      if (layer) return { place: layer.placeOf(spelling), path: spelling };
    }
    // Secrets and misspelt prefixes are in a file, but in no layer's data.
    const place = mostSpecificFirst.map((layer) => layer.placeOf(path)).find(Boolean);
    return place ? { place, path } : find(path.slice(0, -1));
  };
  return find;
}
