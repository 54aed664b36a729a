import type * as pulumi from "@pulumi/pulumi";
import type { Cluster, Stack } from "./stack/stack";

/** Nova's Secret for one generation of an account, and the add-on's groups of spokes with equal quotas. */
const COMES_AND_GOES = /^[^/]+\/(nova-scheduler\/account-\w+-\d+|kueue\/(template|group-placement)\/.+)$/;

/** What one cluster holds for another. The capture is the other's id. */
const FOR_ANOTHER = /^[^/]+\/(?:kilo\/peer-|kueue\/kubeconfig\/)(.+)$/;

/** What a rotation, a re-run or an ordinary change of a setting replaces or deletes by design. */
function isDisposable({ type, name, props, opts }: pulumi.ResourceTransformationArgs): boolean {
  return (
    type === "random:index/randomPassword:RandomPassword" ||
    type === "kubernetes:batch/v1:Job" ||
    (type === "kubernetes:core/v1:Secret" && props.type === "kubernetes.io/service-account-token") ||
    opts.replaceOnChanges !== undefined ||
    COMES_AND_GOES.test(name)
  );
}

/**
 * Sets Pulumi's `protect` on each resource, as its cluster asks. What links two clusters is protected only while both
 * are, so that one site can leave a fleet whose other clusters stay protected.
 */
export function protection(stack: Stack): pulumi.ResourceTransformation[] {
  // A retired cluster has nothing left to guard, and its entry is about to go.
  const isProtected = (cluster: Cluster): boolean => !cluster.retire && (cluster.protect ?? stack.protect);
  if (!stack.clusters.some(isProtected)) return [];
  const wanted = new Map<string | undefined, boolean>(stack.clusters.map((each) => [each.id, isProtected(each)]));
  const protect: pulumi.ResourceTransformation = (resource) => {
    const { type, name, props, opts } = resource;
    const own = wanted.get(/^([^/]+)\//.exec(name)?.[1]);
    // Components stay unprotected. Their children would inherit it, and older language hosts drop a child's `false`.
    if (own === undefined || type.startsWith("flotilla:")) return undefined;
    const other = wanted.get(FOR_ANOTHER.exec(name)?.[1]) ?? true;
    return { props, opts: { ...opts, protect: own && other && !isDisposable(resource) } };
  };
  return [protect];
}
