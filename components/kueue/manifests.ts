/** Kueue's objects, without the labels and annotations that name their owner. */
import { canonical, type ObjectName, type PlainObject, unlessEmpty } from "../common";
import { spelt } from "./amounts";
import { KUEUE_GROUP } from "./frameworks";
import { entryOf, flavorNamesOf, HUB_FLAVOR, type Pool, resourceGroupsOf, type Share } from "./quotas";
import { type Flavor, type SharedSettings, STOP_POLICIES, type StopPolicy } from "./settings";

export const KUEUE_API = `${KUEUE_GROUP}/v1beta2`;

export interface Manifest extends PlainObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectName;
}

/** One queue's objects on one cluster. */
interface QueueManifests {
  readonly share: Share;
  readonly clusterQueue: Manifest;
  readonly localQueues: readonly Manifest[];
}

/** All that one cluster needs to admit jobs. */
export interface QueueSet {
  readonly flavors: readonly Manifest[];
  readonly queues: readonly QueueManifests[];
}

function kueueObject(kind: string, metadata: ObjectName, spec: PlainObject): Manifest {
  return { apiVersion: KUEUE_API, kind, metadata, spec: canonical(spec) };
}

/** Kueue's rules tell an empty value from none, and its webhook drops an empty one. */
function withoutEmptyValue<T extends { readonly value?: string }>(item: T): T {
  return { ...item, value: item.value || undefined };
}

function resourceFlavor(name: string, flavor: Flavor | undefined): Manifest {
  const spec = {
    nodeLabels: unlessEmpty(flavor?.nodeLabels),
    nodeTaints: unlessEmpty(flavor?.nodeTaints.map(withoutEmptyValue)),
    tolerations: unlessEmpty(flavor?.tolerations.map(withoutEmptyValue)),
    topologyName: flavor?.topologyName,
  };
  return kueueObject("ResourceFlavor", { name }, spec);
}

function queueManifests(share: Share, clusterStop: StopPolicy, rest: PlainObject): QueueManifests {
  const { name, queue } = share;
  const namespaces = [...queue.namespaces].sort();
  const spec = {
    // Left out, it would admit no namespace. Empty, it would admit anybody who makes a LocalQueue.
    namespaceSelector: {
      matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "In", values: namespaces }],
    },
    resourceGroups: resourceGroupsOf(share),
    cohortName: queue.cohort,
    queueingStrategy: queue.queueingStrategy,
    preemption: unlessEmpty(queue.preemption),
    fairSharing: queue.fairSharing && { weight: spelt(queue.fairSharing.weight) },
    admissionScope: queue.admissionScope,
    stopPolicy: STOP_POLICIES.findLast((policy) => policy === queue.stopPolicy || policy === clusterStop),
    ...rest,
  };
  return {
    share,
    clusterQueue: kueueObject("ClusterQueue", { name }, spec),
    localQueues: namespaces.map((namespace) => kueueObject("LocalQueue", { name, namespace }, { clusterQueue: name })),
  };
}

/** For a cluster that runs jobs. */
export function workerQueues({ flavors }: SharedSettings, shares: readonly Share[], stopPolicy: StopPolicy): QueueSet {
  return {
    flavors: flavorNamesOf(shares).map((name) => resourceFlavor(name, entryOf(flavors, name))),
    queues: shares.map((share) =>
      queueManifests(share, stopPolicy, { flavorFungibility: unlessEmpty(share.queue.flavorFungibility) }),
    ),
  };
}

export function dispatchCheckName(queue: string): string {
  return `multikueue-${queue}`;
}

/** For the hub. Its flavor has no labels, because the hub chooses no node: the first spoke to admit a job runs it. */
export function hubQueues(pools: readonly Pool[], stopPolicy: StopPolicy): QueueSet {
  return {
    flavors: pools.length > 0 ? [resourceFlavor(HUB_FLAVOR, undefined)] : [],
    queues: pools.map((pool) =>
      queueManifests(pool, stopPolicy, {
        admissionChecksStrategy: { admissionChecks: [{ name: dispatchCheckName(pool.name) }] },
      }),
    ),
  };
}

export function admissionCheck(name: string, controllerName: string, parameters: PlainObject): Manifest {
  return kueueObject("AdmissionCheck", { name }, { controllerName, parameters });
}

/** Sends a queue's jobs to the clusters of a MultiKueueConfig. */
export function dispatchCheck(queue: string, config: string): Manifest {
  return admissionCheck(dispatchCheckName(queue), `${KUEUE_GROUP}/multikueue`, {
    apiGroup: KUEUE_GROUP,
    kind: "MultiKueueConfig",
    name: config,
  });
}

export function multiKueueConfig({ name, spokes }: Pool): Manifest {
  return kueueObject("MultiKueueConfig", { name }, { clusters: spokes });
}

export function multiKueueCluster(name: string, secret: string): Manifest {
  const kubeConfig = { locationType: "Secret", location: secret };
  return kueueObject("MultiKueueCluster", { name }, { clusterSource: { kubeConfig } });
}
