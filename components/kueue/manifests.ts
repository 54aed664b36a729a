/** Kueue's objects, without the labels and annotations that name their owner. */
import { canonical, type ObjectName, type PlainObject, sortedEntries, uniqueBy, unlessEmpty } from "../common";
import { spelt } from "./amounts";
import { KUEUE_GROUP } from "./frameworks";
import { addressOf, type LocalQueue, localQueuesOf, namespacesOf, selectorOf } from "./local-queues";
import { type Narrowed, usesIn } from "./narrow";
import { cohortSharesOf, flavorNamesOf, resourceGroupsOf, type Share, sharesOf } from "./quotas";
import type { AdmissionCheck } from "./schema/checks";
import type { Flavor, Topology } from "./schema/flavors";
import { type Cohort, STOP_POLICIES, type StopPolicy } from "./schema/queues";
import type { SharedSettings } from "./settings";

export const KUEUE_API = `${KUEUE_GROUP}/v1beta2`;

export const PROVISIONING_CONTROLLER = `${KUEUE_GROUP}/provisioning-request`;
export const DISPATCH_CONTROLLER = `${KUEUE_GROUP}/multikueue`;

export interface Manifest extends PlainObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectName;
}

/** One object of a cluster's queues. In a list, each comes after those that it needs. */
export interface Part {
  /** The end of its logical name. */
  readonly child: string;
  readonly manifest: Manifest;
  /** The children that it names, and that Kueue may hold with a finalizer while it does. Not all need be made. */
  readonly needs: readonly string[];
}

export function kueueObject(kind: string, metadata: ObjectName, spec: PlainObject): Manifest {
  return { apiVersion: KUEUE_API, kind, metadata, spec: canonical(spec) };
}

function weighted(fairSharing: Cohort["fairSharing"]): Cohort["fairSharing"] {
  return fairSharing && { weight: spelt(fairSharing.weight) };
}

/** Kueue's rules tell an empty value from none, and its webhook drops an empty one. */
function withoutEmptyValue<T extends { readonly value?: string }>(item: T): T {
  return { ...item, value: item.value || undefined };
}

export function topologyPart(name: string, { levels }: Topology): Part {
  return { child: `topology/${name}`, manifest: kueueObject("Topology", { name }, { levels }), needs: [] };
}

export function flavorPart(name: string, { nodeLabels, nodeTaints, tolerations, topologyName }: Partial<Flavor>): Part {
  const spec = {
    nodeLabels: unlessEmpty(nodeLabels),
    nodeTaints: unlessEmpty(nodeTaints?.map(withoutEmptyValue)),
    tolerations: unlessEmpty(tolerations?.map(withoutEmptyValue)),
    topologyName,
  };
  const needs = topologyName === undefined ? [] : [`topology/${topologyName}`];
  return { child: `flavor/${name}`, manifest: kueueObject("ResourceFlavor", { name }, spec), needs };
}

export function priorityParts({ priorityClasses }: SharedSettings): Part[] {
  return sortedEntries(priorityClasses).map(([name, fields]) => ({
    child: `priority-class/${name}`,
    manifest: { apiVersion: KUEUE_API, kind: "WorkloadPriorityClass", metadata: { name }, ...canonical(fields) },
    needs: [],
  }));
}

export function admissionCheck(name: string, controllerName?: string, parameters?: PlainObject): Manifest {
  return kueueObject("AdmissionCheck", { name }, { controllerName, parameters });
}

export function checkParts(name: string, check: AdmissionCheck): Part[] {
  const child = `check/${name}`;
  if (!check.provisioningRequestConfig)
    return [{ child, manifest: admissionCheck(name, check.controllerName, check.parameters), needs: [] }];
  const { name: configName = name, ...spec } = check.provisioningRequestConfig;
  const config = kueueObject("ProvisioningRequestConfig", { name: configName }, spec);
  const parameters = { apiGroup: KUEUE_GROUP, kind: config.kind, name: configName };
  const configChild = `provisioning-config/${configName}`;
  return [
    { child: configChild, manifest: config, needs: [] },
    { child, manifest: admissionCheck(name, PROVISIONING_CONTROLLER, parameters), needs: [configChild] },
  ];
}

function cohortParts(settings: Narrowed): Part[] {
  const shares = cohortSharesOf(settings);
  return sortedEntries(settings.cohorts).map(([name, { parentName, fairSharing }]) => {
    const own = shares.filter((share) => share.name === name);
    const spec = {
      parentName,
      fairSharing: weighted(fairSharing),
      resourceGroups: unlessEmpty(own.flatMap((share) => resourceGroupsOf(share))),
    };
    const needs = flavorNamesOf(own).map((flavor) => `flavor/${flavor}`);
    return { child: `cohort/${name}`, manifest: kueueObject("Cohort", { name }, spec), needs };
  });
}

function localQueuePart(localQueue: LocalQueue): Part {
  const { name, namespace, clusterQueue, fairSharing, stopPolicy } = localQueue;
  const spec = { clusterQueue, fairSharing: weighted(fairSharing), stopPolicy };
  return {
    child: `local-queue/${addressOf(localQueue)}`,
    manifest: kueueObject("LocalQueue", { name, namespace }, spec),
    needs: [`cluster-queue/${clusterQueue}`, `namespace/${namespace}`],
  };
}

/** A ClusterQueue and those of `localQueues` that feed it. `alsoNeeds` is for what the share does not show. */
export function queueParts(
  share: Share,
  localQueues: readonly LocalQueue[],
  clusterStop: StopPolicy,
  alsoNeeds: readonly string[] = [],
): Part[] {
  const { name, queue } = share;
  const checks = usesIn(queue.admissionChecks);
  const spec = {
    namespaceSelector: selectorOf(queue, namespacesOf(localQueues, name)),
    resourceGroups: resourceGroupsOf(share),
    cohortName: queue.cohort,
    queueingStrategy: queue.queueingStrategy,
    preemption: unlessEmpty(queue.preemption),
    flavorFungibility: unlessEmpty(queue.flavorFungibility),
    fairSharing: weighted(queue.fairSharing),
    admissionScope: queue.admissionScope,
    admissionChecksStrategy: unlessEmpty(checks) && { admissionChecks: checks },
    concurrentAdmissionPolicy: queue.concurrentAdmissionPolicy,
    stopPolicy: STOP_POLICIES.findLast((policy) => policy === queue.stopPolicy || policy === clusterStop),
  };
  const needs = [
    ...flavorNamesOf([share]).map((flavor) => `flavor/${flavor}`),
    ...checks.map((check) => `check/${check.name}`),
    ...(queue.cohort === undefined ? [] : [`cohort/${queue.cohort}`]),
    ...alsoNeeds,
  ];
  return [
    { child: `cluster-queue/${name}`, manifest: kueueObject("ClusterQueue", { name }, spec), needs },
    ...localQueues.filter(({ clusterQueue }) => clusterQueue === name).map(localQueuePart),
  ];
}

/** Two checks may share a config, and the hub's own queues may share more with those that it dispatches. */
export function eachOnce(parts: readonly Part[]): Part[] {
  return uniqueBy(parts, ({ child }) => child);
}

/** All that a cluster needs in order to run jobs. */
export function workerParts(settings: Narrowed): Part[] {
  const localQueues = localQueuesOf(settings);
  return eachOnce([
    ...priorityParts(settings),
    ...sortedEntries(settings.topologies).map(([name, topology]) => topologyPart(name, topology)),
    ...sortedEntries(settings.flavors).map(([name, flavor]) => flavorPart(name, flavor)),
    ...sortedEntries(settings.admissionChecks).flatMap(([name, check]) => checkParts(name, check)),
    ...cohortParts(settings),
    ...sharesOf(settings, settings.quotas).flatMap((share) => queueParts(share, localQueues, settings.stopPolicy)),
  ]);
}
