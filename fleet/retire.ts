import { COMPONENT_KEYS } from "./stack/schema";
import type { Cluster, Stack } from "./stack/stack";

/** It keeps what reaches and identifies it, so that the preflight still guards the run that deletes its objects. */
function emptied(cluster: Cluster): Cluster {
  const off = Object.fromEntries([...COMPONENT_KEYS, "apiServer", "tlsServerName"].map((key) => [key, undefined]));
  return { ...cluster, ...off, role: "spoke", network: {}, nodes: {}, nodePools: {}, rotate: {} };
}

/** The stack as if its retired clusters asked for nothing. */
export function emptyRetired(stack: Stack): Stack {
  const clusters = stack.clusters.map((cluster) => (cluster.retire ? emptied(cluster) : cluster));
  return { ...stack, clusters, hub: clusters.find(({ role }) => role === "hub") };
}
