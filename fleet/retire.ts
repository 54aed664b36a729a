import { FEATURES } from "./features";
import type { Cluster, Stack } from "./model";
import type { Access } from "./site";
import { COMPONENT_KEYS } from "./stack/schema";

/** A retired cluster keeps its access and identity keys, so the preflight still guards the run that empties it. */
function emptied(cluster: Cluster): Cluster {
  const off = Object.fromEntries(
    [
      ...COMPONENT_KEYS,
      "patches",
      "apiServer",
      "tlsServerName",
      ...(cluster.retire === "dead" ? ["kubeconfig"] : []),
    ].map((key) => [key, undefined]),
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

/** A dummy kubeconfig. A dead cluster's context may be gone, and its address may belong to somebody else. */
export const NO_ACCESS: Access = {
  kubeconfig: JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "retired-as-dead" }),
  server: "",
};
