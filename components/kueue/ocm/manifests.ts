/** The objects by which Open Cluster Management carries queues to spokes. */
import {
  checksum,
  groupBy,
  IMAGES,
  MANAGED_BY,
  type ObjectName,
  type Patcher,
  rule,
  sortedEntries,
} from "../../common";
import type { HubSettings, OcmSettings } from "../args";
import { KUEUE_GROUP } from "../frameworks";
import { admissionCheck, type Manifest, workerQueues } from "../manifests";
import { sharesOf } from "../quotas";
import type { Capacity, SharedSettings } from "../settings";

export const ADDON_GROUP = "addon.open-cluster-management.io";
export const CLUSTER_GROUP = "cluster.open-cluster-management.io";

const ADDON_NAME = "multicluster-kueue-manager";
const ADDON_VERSION = IMAGES.kueueAddon.tag.replace(/^v/, "");

/** The placement of all spokes, and the start of the name of each group's. */
export const ALL_SPOKES = "kueue-addon";

/** On what a template delivers. Those objects are OCM's to change and delete, so they name no owning stack. */
export const DELIVERED_BY = "flotilla/delivered-by";

/** Spokes whose queues are the same. */
interface SpokeGroup {
  /** The name of its first spoke, so that a new quota changes the template in place. */
  readonly name: string;
  readonly spokes: readonly string[];
  readonly payload: readonly Manifest[];
}

/** A placement's name becomes a label's value and an admission check's parameter, which have 63 characters. */
function shortened(name: string): string {
  return name.length <= 63 ? name : `${name.slice(0, 54)}-${checksum(name).slice(0, 8)}`;
}

export function groupPlacementName({ name }: SpokeGroup): string {
  return shortened(`${ALL_SPOKES}-${name}`);
}

/** The add-on's controller gives the queue's MultiKueueConfig this name too. */
export function queuePlacementName(queue: string): string {
  return shortened(`queue-${queue}`);
}

function templateName({ name }: SpokeGroup): string {
  return `kueue-addon-${ADDON_VERSION}-${name}`;
}

/** It stays when the add-on goes, or the agent would lose the right to delete the queues before it had done so. */
const WORK_AGENT_ROLE: Manifest = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: {
    name: "open-cluster-management:kueue-addon:work",
    labels: { "open-cluster-management.io/aggregate-to-work": "true" },
    annotations: { [`${ADDON_GROUP}/deletion-orphan`]: "" },
  },
  rules: [
    rule(
      KUEUE_GROUP,
      ["clusterqueues", "localqueues", "resourceflavors"],
      ["create", "delete", "get", "list", "patch", "update", "watch"],
    ),
  ],
};

/** What one spoke gets, with every value literal. */
export function payloadOf(settings: SharedSettings, { quotas, stopPolicy }: Capacity): Manifest[] {
  const { flavors, queues } = workerQueues(settings, sharesOf(settings, quotas), stopPolicy);
  const objects = [
    WORK_AGENT_ROLE,
    ...flavors,
    ...queues.flatMap((queue) => [queue.clusterQueue, ...queue.localQueues]),
  ];
  return objects.map(({ metadata, ...rest }) => ({
    ...rest,
    metadata: { ...metadata, labels: { ...metadata.labels, ...MANAGED_BY, [DELIVERED_BY]: "ocm" } },
  }));
}

/** What a spoke's worker needs if its patches change what OCM delivers. Otherwise the hub derives that itself. */
export function patchedPayload(spoke: SharedSettings & Capacity, patcher: Patcher): { delivered?: Manifest[] } {
  const payload = spoke.mode === "ocm" && patcher.hasPatches ? payloadOf(spoke, spoke) : [];
  const delivered = payload.map((object) => patcher.apply("kueue", object));
  return delivered.some((object, index) => object !== payload[index]) ? { delivered } : {};
}

export function groupsOf(settings: HubSettings): SpokeGroup[] {
  const spokes = sortedEntries(settings.spokes).map(([name, spoke]) => ({
    name,
    payload: (spoke.delivered as Manifest[] | undefined) ?? payloadOf(settings, spoke),
  }));
  return [...groupBy(spokes, ({ payload }) => JSON.stringify(payload)).values()].map((like) => ({
    ...like[0],
    spokes: like.map(({ name }) => name),
  }));
}

export function addOnTemplate(group: SpokeGroup): Manifest {
  return {
    apiVersion: `${ADDON_GROUP}/v1alpha1`,
    kind: "AddOnTemplate",
    metadata: { name: templateName(group) },
    spec: { addonName: ADDON_NAME, agentSpec: { workload: { manifests: group.payload } } },
  };
}

export function clusterSetBinding(namespace: string, { clusterSet }: OcmSettings): Manifest {
  return {
    apiVersion: `${CLUSTER_GROUP}/v1beta2`,
    kind: "ManagedClusterSetBinding",
    metadata: { name: clusterSet, namespace },
    spec: { clusterSet },
  };
}

/** Selects exactly these clusters, also while they are down: to drop one would delete its queues. */
export function placement(metadata: ObjectName, { clusterSet }: OcmSettings, spokes: readonly string[]): Manifest {
  const celExpressions = [`managedCluster.metadata.name in ${JSON.stringify(spokes)}`];
  return {
    apiVersion: `${CLUSTER_GROUP}/v1beta1`,
    kind: "Placement",
    metadata,
    spec: {
      clusterSets: [clusterSet],
      predicates: [{ requiredClusterSelector: { celSelector: { celExpressions } } }],
      tolerations: ["unreachable", "unavailable"].map((taint) => ({
        key: `${CLUSTER_GROUP}/${taint}`,
        operator: "Exists",
      })),
    },
  };
}

/**
 * OCM removes the add-on, and with it the queues, from a cluster that is in none of these placements. The first holds
 * every spoke, so that one which changes groups is never in none. The later ones give each its template.
 */
export function clusterManagementAddOn(namespace: string, groups: readonly SpokeGroup[]): Manifest {
  const templates = { group: ADDON_GROUP, resource: "addontemplates" };
  const placements = groups.map((group) => ({
    name: groupPlacementName(group),
    namespace,
    configs: [{ ...templates, name: templateName(group) }],
  }));
  return {
    apiVersion: `${ADDON_GROUP}/v1alpha1`,
    kind: "ClusterManagementAddOn",
    metadata: { name: ADDON_NAME },
    spec: {
      addOnMeta: { displayName: "Kueue", description: "Delivers Kueue's flavors and queues to the hub's spokes." },
      supportedConfigs: [templates],
      installStrategy: { type: "Placements", placements: [{ name: ALL_SPOKES, namespace }, ...placements] },
    },
  };
}

/** Makes the controller keep a MultiKueueConfig in step with the placement. It admits no job, so no queue lists it. */
export function placementCheck(queue: string): Manifest {
  return admissionCheck(`placement-${queue}`, "open-cluster-management.io/placement", {
    apiGroup: CLUSTER_GROUP,
    kind: "Placement",
    name: queuePlacementName(queue),
  });
}
