import { error, mapValues, type Problems, sortedEntries } from "../components/common";
import { type Cluster, clusterPath, type NodeMetadata } from "./model";
import type { WholeStack } from "./stack/catalog";

/** For each declared node, the user's labels and annotations with those that components need. */
export function nodeMetadata(stack: WholeStack, cluster: Cluster): Record<string, NodeMetadata> {
  const marks = stack.catalog.features.map((feature) => feature.nodeMarks?.(stack, cluster) ?? {});
  return mapValues(cluster.nodes, (node, name) => ({
    labels: Object.assign({}, node.labels, ...marks.map((each) => each[name]?.labels)),
    annotations: Object.assign({}, node.annotations, ...marks.map((each) => each[name]?.annotations)),
  }));
}

export function* checkNodeMetadata(stack: WholeStack, cluster: Cluster): Problems {
  for (const [name, needed] of sortedEntries(nodeMetadata(stack, cluster))) {
    for (const part of ["labels", "annotations"] as const) {
      for (const [key, value] of sortedEntries(cluster.nodes[name]?.[part] ?? {})) {
        if (needed[part][key] === value) continue;
        const cause = `A component needs "${needed[part][key]}" here, and sets it itself.`;
        yield error("conflict", clusterPath(cluster, "nodes", name, part, key), cause, "Remove this entry.");
      }
    }
  }
}
