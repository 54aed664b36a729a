import * as pulumi from "@pulumi/pulumi";
import { traitsOf } from "../components/common";
import type { Cluster, Stack } from "./model";

/**
 * Returns, for each cluster, what sets Pulumi's `protect` on its resources. What it holds for another cluster is
 * protected only while both are, so that one site can leave a fleet whose other clusters stay protected.
 */
export function protection(stack: Stack): (cluster: Cluster) => pulumi.ResourceTransformation[] {
  // A retired cluster has nothing left to guard, and its entry is about to go.
  const isProtected = (cluster: Cluster): boolean => !cluster.retire && (cluster.protect ?? stack.protect);
  if (!stack.clusters.some(isProtected)) return () => [];
  const unprotected = new Set<unknown>(stack.clusters.filter((each) => !isProtected(each)).map(({ id }) => id));
  return (cluster) => [
    ({ resource, props, opts }) => {
      // Components stay unprotected. Their children would inherit it, and older language hosts drop a child's `false`.
      if (resource instanceof pulumi.ComponentResource) return undefined;
      const { disposable, heldFor } = traitsOf(opts) ?? {};
      return { props, opts: { ...opts, protect: isProtected(cluster) && !unprotected.has(heldFor) && !disposable } };
    },
  ];
}
