import type * as pulumi from "@pulumi/pulumi";
import type { Cluster, Stack } from "./stack/stack";

/** What a rotation or a re-run replaces or deletes by design. */
function isDisposable({ type, props }: pulumi.ResourceTransformationArgs): boolean {
  return (
    type === "random:index/randomPassword:RandomPassword" ||
    type === "kubernetes:batch/v1:Job" ||
    (type === "kubernetes:core/v1:Secret" && props.type === "kubernetes.io/service-account-token")
  );
}

/** The kinds of which the hub has one for each spoke, under a logical name that ends in the spoke's id. */
const PER_SPOKE = /:(Peer|MultiKueueCluster|Secret|AddOnDeploymentConfig|ManagedClusterAddOn|ManagedClusterPatch)$/;

/** The longest id wins, so that `peer-gpu-east` is not taken for the peer of `east`. */
function clusterAtEndOf(name: string, clusters: ReadonlyMap<string, Cluster>): Cluster | undefined {
  const suffixes = Array.from(name.matchAll(/[-/]/g), ({ index }) => name.slice(index + 1));
  return suffixes.map((id) => clusters.get(id)).find(Boolean);
}

/**
 * Sets Pulumi's `protect` on each resource, as its cluster asks. What the hub holds for a spoke follows that spoke,
 * so that one site can leave a fleet whose other clusters stay protected.
 */
export function protection(stack: Stack): pulumi.ResourceTransformation[] {
  const isProtected = (cluster: Cluster): boolean => cluster.protect ?? stack.protect;
  if (!stack.clusters.some(isProtected)) return [];
  const clusters = new Map(stack.clusters.map((cluster) => [cluster.id, cluster]));
  const protect: pulumi.ResourceTransformation = (resource) => {
    const { type, name, props, opts } = resource;
    const home = name.includes("/") ? clusters.get(name.slice(0, name.indexOf("/"))) : undefined;
    if (!home) return undefined;
    const spoke = home.role === "hub" && PER_SPOKE.test(type) ? clusterAtEndOf(name, clusters) : undefined;
    return { props, opts: { ...opts, protect: isProtected(spoke ?? home) && !isDisposable(resource) } };
  };
  return [protect];
}
