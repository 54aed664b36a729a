import { FEATURES } from "./features";
import type { Cluster, Stack } from "./model";
import type { Access } from "./site";
import { COMPONENT_KEYS } from "./stack/schema";

/** It keeps what reaches and identifies it, so that the preflight still guards the run that deletes its objects. */
function emptied(cluster: Cluster): Cluster {
  const off = Object.fromEntries(
    [...COMPONENT_KEYS, "apiServer", "tlsServerName", ...(cluster.retire === "dead" ? ["kubeconfig"] : [])].map(
      (key) => [key, undefined],
    ),
  );
  const kept: Partial<Cluster> = Object.assign({}, ...FEATURES.map((feature) => feature.whenRetired?.(cluster)));
  return { ...cluster, ...off, ...kept, role: "spoke", network: {}, nodes: {}, nodePools: {}, rotate: {} };
}

/** The stack as if its retired clusters asked for nothing. */
export function emptyRetired<Whole extends Stack>(stack: Whole): Whole {
  const clusters = stack.clusters.map((cluster) => (cluster.retire ? emptied(cluster) : cluster));
  return { ...stack, clusters, hub: clusters.find(({ role }) => role === "hub") };
}

/** The clusters that a run talks to. */
export function livingClusters({ clusters }: Stack): Cluster[] {
  return clusters.filter(({ retire }) => retire !== "dead");
}

/** Leads nowhere, since a dead cluster's context may be gone, and its address somebody else's by now. */
export const NO_ACCESS: Access = {
  kubeconfig: JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "retired-as-dead" }),
  server: "",
};
