/** The objects by which a hub dispatches. */
import { canonical, mapValues, shortName, sortedEntries } from "../common";
import { KUEUE_GROUP } from "./frameworks";
import { localQueuesOf } from "./local-queues";
import {
  admissionCheck,
  checkParts,
  DISPATCH_CONTROLLER,
  eachOnce,
  flavorPart,
  kueueObject,
  type Manifest,
  type Part,
  queueParts,
  topologyPart,
  workerParts,
} from "./manifests";
import { entriesNamed, narrow, usesIn } from "./narrow";
import type { Pool, Route } from "./pools";
import { entryOf, type Share } from "./quotas";
import type { Capacity, SharedSettings } from "./settings";

/** It has no labels, because the hub chooses no node: the first spoke to admit a job runs it. */
export const HUB_FLAVOR = "multikueue";

/** Kueue wants a label on a flavor with a topology, and adds it to the hub's copy of a job. This one narrows nothing. */
const ON_EVERY_NODE = { "kubernetes.io/os": "linux" };

/** A job that asks for a topology gets no flavor without one. */
export function topologyFlavorName(topology: string): string {
  return shortName(`${HUB_FLAVOR}-${topology}`);
}

export function dispatchCheckName(queue: string): string {
  return `multikueue-${queue}`;
}

/** The queue as the hub has it. All that concerns flavors, cohorts or nodes is left to the spokes. */
export function hubShare({ name, queue, topologies, quota }: Pool, { ownChecks }: Pick<Capacity, "ownChecks">): Share {
  const { namespaces, namespaceSelector, queueingStrategy, admissionScope, stopPolicy } = queue;
  const flavors = [HUB_FLAVOR, ...topologies.map(topologyFlavorName)];
  const resources = mapValues(quota, (nominalQuota) => ({ nominalQuota }));
  return {
    name,
    queue: {
      ...{ namespaces, namespaceSelector, queueingStrategy, admissionScope, stopPolicy, flavors },
      // Otherwise an urgent job would never reach the spokes while lower ones fill the hub's queue.
      preemption: canonical({ withinClusterQueue: queue.preemption?.withinClusterQueue }),
      admissionChecks: [dispatchCheckName(name), ...(entryOf(ownChecks, name) ?? [])],
    },
    flavors: flavors.map((flavor) => ({ name: flavor, resources })),
  };
}

/** The queues that the hub dispatches, and those that run on it. */
export function hubParts(settings: SharedSettings & Capacity, pools: readonly Pool[]): Part[] {
  const localQueues = localQueuesOf(settings);
  const topologies = entriesNamed(
    settings.topologies,
    pools.flatMap((pool) => pool.topologies),
  );
  const checks = pools.flatMap(({ name }) => usesIn(entryOf(settings.ownChecks, name))).map(({ name }) => name);
  return eachOnce([
    ...workerParts(narrow(settings, settings)),
    ...(pools.length > 0 ? [flavorPart(HUB_FLAVOR, {})] : []),
    ...sortedEntries(topologies).flatMap(([name, topology]) => [
      topologyPart(name, topology),
      flavorPart(topologyFlavorName(name), { nodeLabels: ON_EVERY_NODE, topologyName: name }),
    ]),
    ...sortedEntries(entriesNamed(settings.admissionChecks, checks)).flatMap(([name, each]) => checkParts(name, each)),
    ...pools.flatMap((pool) =>
      queueParts(hubShare(pool, settings), localQueues, settings.stopPolicy, [dispatchChild(pool.name)]),
    ),
  ]);
}

/** The end of the logical name of a queue's `dispatchCheck`. */
export function dispatchChild(queue: string): string {
  return `admission-check/${queue}`;
}

/** Sends a queue's jobs to the clusters of a MultiKueueConfig. */
export function dispatchCheck(queue: string, config: string): Manifest {
  return admissionCheck(dispatchCheckName(queue), DISPATCH_CONTROLLER, {
    apiGroup: KUEUE_GROUP,
    kind: "MultiKueueConfig",
    name: config,
  });
}

export function multiKueueConfig({ name, spokes }: Route): Manifest {
  return kueueObject("MultiKueueConfig", { name }, { clusters: spokes });
}

export function multiKueueCluster(name: string, secret: string): Manifest {
  const kubeConfig = { locationType: "Secret", location: secret };
  return kueueObject("MultiKueueCluster", { name }, { clusterSource: { kubeConfig } });
}
