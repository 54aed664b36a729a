import type { Cluster } from "../fleet/model";
import type { FullCluster } from "../fleet/stack/schema";

/** Where a cluster of the stack is found in the sandbox. */
export interface SandboxAddress {
  readonly kubeconfig: string;
  readonly context: string;
  readonly server: string;
}

/** Each cluster's own context name, unless an earlier one has it, as clusters with separate kubeconfigs may. */
export function contextsOf(clusters: readonly Pick<Cluster, "id" | "context">[]): Map<string, string> {
  const taken = new Set(clusters.map(({ context }) => context));
  const contexts = new Map<string, string>();
  for (const cluster of clusters) {
    let { context } = cluster;
    if (clusters.find((other) => other.context === context) !== cluster) {
      while (taken.has(context)) context = `${context}-${cluster.id}`;
      taken.add(context);
    }
    contexts.set(cluster.id, context);
  }
  return contexts;
}

/** The settings to merge over a cluster's entry, so that it points at the sandbox and not at the real cluster. */
export function redirect(cluster: Cluster, { kubeconfig, context, server }: SandboxAddress): Record<string, unknown> {
  const otherSources = Object.fromEntries(Object.keys(cluster.kubeconfig ?? {}).map((key) => [key, null]));
  return {
    kubeconfig: { ...otherSources, path: kubeconfig },
    ...(context !== cluster.context && { context }),
    ...(cluster.apiServer && { apiServer: server }),
    ...(cluster.tlsServerName && { tlsServerName: "kubernetes" }),
    ...(cluster.uid && { uid: null }),
  };
}

/** The settings that put the sandbox's chart in the place of Kueue's. `folder` starts at the project's. */
export function localChart({ kueue }: FullCluster, folder: string): Record<string, unknown> {
  const ofOtherChart = Object.keys(kueue?.install || {}).filter((key) => key === "repository" || key === "login");
  const chart = folder.startsWith("../") ? folder : `./${folder}`;
  return { kueue: { install: { chart, ...Object.fromEntries(ofOtherChart.map((key) => [key, null])) } } };
}
