import { sortedEntries, type Taint, valueAt } from "../../components/common";
import type { LiveObject } from "../../fleet/live/client";
import type { NodeMetadata } from "../../fleet/model";
import type { Host } from "../../fleet/recording/placement";

/** Each label and annotation that the node should have, and has lost or holds with another value. */
export function lostMarks(wanted: NodeMetadata, node: LiveObject): string[] {
  return (["label", "annotation"] as const).flatMap((noun) =>
    sortedEntries(wanted[`${noun}s`]).flatMap(([key, value]) => {
      const actual = valueAt(node.metadata, [`${noun}s`, key]);
      if (actual === value) return [];
      return actual === undefined
        ? `lacks the ${noun} ${key}=${value}`
        : `has the ${noun} ${key}=${actual}, and the stack asks for ${JSON.stringify(value)}`;
    }),
  );
}

export function asHost(node: LiveObject): Host {
  const { name, labels = {} } = node.metadata;
  return { name, pool: false, labels, taints: (valueAt(node, ["spec", "taints"]) ?? []) as Taint[] };
}
