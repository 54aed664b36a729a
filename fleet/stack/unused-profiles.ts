import {
  isPlainObject,
  type Path,
  type PlainObject,
  type Problem,
  problemsOfIssue,
  under,
  valueAt,
} from "../../components/common";
import { warning } from "../warnings";
import type { Catalog } from "./catalog";
import { profilesOf } from "./merge";
import { settle } from "./settle";
import { INDENT_CLUSTER, looksLikeCluster } from "./strays";
import { hasPlaceholder } from "./variables";

/** A profile is only a part of a cluster. So a missing key is no fault, nor is a rule that spans a map's keys. */
function faultsOf(catalog: Catalog, profile: PlainObject): Problem[] {
  const { clusterSchema } = catalog;
  const plain = valueAt(settle(catalog, { clusters: { profile } }).data, ["clusters", "profile"]);
  return (clusterSchema.safeParse(plain).error?.issues ?? [])
    .filter(({ code, path }) => code !== "custom" || !isPlainObject(valueAt(plain, path as Path)))
    .flatMap((issue) => problemsOfIssue(clusterSchema, plain, issue))
    .filter(({ path }) => valueAt(plain, path) !== undefined && ![...path, valueAt(plain, path)].some(hasPlaceholder))
    .map(({ path, cause, fix }) => warning("faulty-unused-profile", path, cause, fix));
}

/** A shared file may hold profiles for other stacks. But a cluster that slips among them, or into one, would be lost. */
export function checkUnusedProfiles(catalog: Catalog, { clusters, profiles }: PlainObject): Problem[] {
  if (!isPlainObject(clusters) || !isPlainObject(profiles)) return [];
  const used = new Set(Object.values(clusters).flatMap(profilesOf));
  return Object.entries(profiles).flatMap(([name, profile]) => {
    if (used.has(name) || !isPlainObject(profile)) return [];
    const cause = "No cluster lists this profile, and it has a context or the name of a cluster.";
    const misplaced = looksLikeCluster(profile) || isPlainObject(clusters[name]);
    const fix = `${INDENT_CLUSTER} Otherwise list it in a cluster's profiles, or remove it.`;
    return under(
      ["profiles", name],
      misplaced ? [warning("misplaced-cluster", [], cause, fix)] : faultsOf(catalog, profile),
    );
  });
}
