/** Lines of a stack file that parse, but that nothing reads. Most are indented wrongly. */
import { type Path, type Problem, valueAt } from "../../components/common";
import { warning } from "../warnings";
import type { Tree, TreeFile } from "./tree";

const PULUMI_KEYS = ["config", "environment", "secretsprovider", "encryptedkey", "encryptionsalt"];

export const INDENT_CLUSTER = "If it is a cluster, move it directly under flotilla:clusters.";

/** Every cluster has a context. */
export function looksLikeCluster(value: unknown): boolean {
  return typeof valueAt(value, ["context"]) === "string";
}

export function checkTopLevel({ root, anchorKeys, placeAt }: TreeFile): Problem[] {
  const fix = `${INDENT_CLUSTER} Otherwise move it under config:, or delete it.`;
  return [...(root.children ?? [])]
    .filter(([key]) => !PULUMI_KEYS.includes(key) && !anchorKeys.includes(key))
    .map(([key, { offset }]) => ({
      ...warning("unread-key", [key], "Nothing reads this key, because it stands outside config:.", fix),
      place: placeAt(offset),
    }));
}

/** `tree` is the value of a key that Flotilla does not read, such as a provider's. */
export function findClusters(file: TreeFile, tree: Tree, path: Path): Problem[] {
  return [...(tree.children ?? [])].flatMap(([key, child]) => {
    if (!looksLikeCluster(child.value)) return findClusters(file, child, [...path, key]);
    const cause = "This looks like a cluster, but it stands under a key that Flotilla does not read.";
    return [
      { ...warning("misplaced-cluster", [...path, key], cause, INDENT_CLUSTER), place: file.placeAt(child.offset) },
    ];
  });
}
