import type { Cluster } from "./model";
import type { Access } from "./site";
import type { Catalog, WholeStack } from "./stack/catalog";

/** A retired cluster keeps its access and identity keys, so the preflight still guards the run that empties it. */
function emptied({ features, componentKeys }: Catalog, cluster: Cluster): Cluster {
  const off = Object.fromEntries(
    [
      ...componentKeys,
      "patches",
      "apiServer",
      "tlsServerName",
      ...(cluster.retire === "dead" ? ["kubeconfig"] : []),
    ].map((key) => [key, undefined]),
  );
  const kept: Partial<Cluster> = Object.assign({}, ...features.map((feature) => feature.whenRetired?.(cluster)));
  return { ...cluster, ...off, ...kept, role: "spoke", network: {}, nodes: {}, nodePools: {}, rotate: {} };
}

/** The stack as if its retired clusters asked for nothing. */
export function emptyRetired<Whole extends WholeStack>(stack: Whole): Whole {
  const clusters = stack.clusters.map((cluster) => (cluster.retire ? emptied(stack.catalog, cluster) : cluster));
  return { ...stack, clusters, hub: clusters.find(({ role }) => role === "hub") };
}

/** A dummy kubeconfig. A dead cluster's context may be gone, and its address may belong to somebody else. */
export const NO_ACCESS: Access = {
  kubeconfig: JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "retired-as-dead" }),
  server: "",
};
