import { isPlainObject, type PlainObject, type Problem, under, valueAt, warning } from "../../components/common";
import { problemsOfIssue } from "../../components/common/issues";
import { profilesOf } from "./merge";
import { clusterSchema } from "./schema";
import { settle } from "./settle";
import { INDENT_CLUSTER, looksLikeCluster } from "./strays";

function unknownKeys(profile: PlainObject): Problem[] {
  const plain = valueAt(settle({ clusters: { profile } }).data, ["clusters", "profile"]);
  return (clusterSchema.safeParse(plain).error?.issues ?? [])
    .filter(({ code }) => code === "unrecognized_keys")
    .flatMap((issue) => problemsOfIssue(clusterSchema, plain, issue))
    .map(({ path, cause, fix }) => warning(path, cause, fix));
}

/** A shared file may hold profiles for other stacks. But a cluster that slips among them, or into one, would be lost. */
export function checkUnusedProfiles({ clusters, profiles }: PlainObject): Problem[] {
  if (!isPlainObject(clusters) || !isPlainObject(profiles)) return [];
  const used = new Set(Object.values(clusters).flatMap(profilesOf));
  return Object.entries(profiles).flatMap(([name, profile]) => {
    if (used.has(name) || !isPlainObject(profile)) return [];
    const cause = "No cluster lists this profile, and it has a context or the name of a cluster.";
    const misplaced = looksLikeCluster(profile) || isPlainObject(clusters[name]);
    const fix = `${INDENT_CLUSTER} Otherwise list it in a cluster's profiles, or remove it.`;
    return under(["profiles", name], misplaced ? [warning([], cause, fix)] : unknownKeys(profile));
  });
}
