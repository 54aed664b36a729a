import { error, mapValues, type Problem, sortedEntries } from "../components/common";
import { FEATURES } from "./features";
import { type Cluster, clusterPath, type NodeMetadata, type Stack } from "./model";

/** For each declared node, the user's labels and annotations with those that components need. */
export function nodeMetadata(stack: Stack, cluster: Cluster): Record<string, NodeMetadata> {
  const marks = FEATURES.map((feature) => feature.nodeMarks?.(stack, cluster) ?? {});
  return mapValues(cluster.nodes, (node, name) => ({
    labels: Object.assign({}, node.labels, ...marks.map((each) => each[name]?.labels)),
    annotations: Object.assign({}, node.annotations, ...marks.map((each) => each[name]?.annotations)),
  }));
}

export function checkNodeMetadata(stack: Stack, cluster: Cluster): Problem[] {
  const needed = nodeMetadata(stack, cluster);
  return sortedEntries(cluster.nodes).flatMap(([name, node]) =>
    (["labels", "annotations"] as const).flatMap((part) =>
      sortedEntries(node[part])
        .filter(([key, value]) => needed[name]?.[part][key] !== value)
        .map(([key]) =>
          error(
            clusterPath(cluster, "nodes", name, part, key),
            `A component needs "${needed[name]?.[part][key]}" here, and sets it itself.`,
            "Remove this entry.",
          ),
        ),
    ),
  );
}
