/** The objects by which Open Cluster Management carries queues to spokes. */
import { grant, IMAGES, MANAGED_BY, type ObjectName, rule, shortName } from "../../common";
import { type HubSettings, type KueueWorker, type OcmSettings, ocmOf } from "../args";
import { KUEUE_GROUP } from "../frameworks";
import { admissionCheck, type Manifest, workerParts } from "../manifests";
import { narrow } from "../narrow";
import type { Capacity, SharedSettings } from "../settings";

export const ADDON_GROUP = "addon.open-cluster-management.io";
export const CLUSTER_GROUP = "cluster.open-cluster-management.io";

const ADDON_NAME = "multicluster-kueue-manager";
const ADDON_VERSION = IMAGES.kueueAddon.tag.replace(/^v/, "");

/** The placement of all spokes, and the start of the name of each spoke's own. */
export const ALL_SPOKES = "kueue-addon";

/** On what a template delivers. Those objects are OCM's to change and delete, so they name no owning stack. */
export const DELIVERED_BY = "flotilla/delivered-by";

export const CONTROLLER_ACCOUNT = "kueue-addon-controller-sa";

const RBAC_API = "rbac.authorization.k8s.io/v1";

/** A placement's name becomes a label's value and an admission check's parameter, which have 63 characters. */
export function spokePlacementName(spoke: string): string {
  return shortName(`${ALL_SPOKES}-${spoke}`);
}

/** The add-on's controller gives the queue's MultiKueueConfig this name too. */
export function queuePlacementName(queue: string): string {
  return shortName(`queue-${queue}`);
}

export function placementCheckName(queue: string): string {
  return `placement-${queue}`;
}

function templateName(spoke: string): string {
  return `kueue-addon-${ADDON_VERSION}-${spoke}`;
}

const DELIVERABLE = [
  ...["admissionchecks", "clusterqueues", "cohorts", "localqueues", "provisioningrequestconfigs"],
  ...["resourceflavors", "topologies", "workloadpriorityclasses"],
];

/** It stays when the add-on goes, or the agent would lose the right to delete the queues before it had done so. */
const WORK_AGENT_ROLE: Manifest = {
  apiVersion: RBAC_API,
  kind: "ClusterRole",
  metadata: {
    name: "open-cluster-management:kueue-addon:work",
    labels: { "open-cluster-management.io/aggregate-to-work": "true" },
    annotations: { [`${ADDON_GROUP}/deletion-orphan`]: "" },
  },
  rules: [rule(KUEUE_GROUP, DELIVERABLE, ["create", "delete", "get", "list", "patch", "update", "watch"])],
};

/** The role that the add-on's controller gives the hub lacks this. A job whose priority changes would never start. */
const UPDATER_ROLE: Manifest = {
  apiVersion: RBAC_API,
  kind: "ClusterRole",
  metadata: { name: "flotilla-multikueue-workloads" },
  rules: [rule(KUEUE_GROUP, ["workloads"], ["patch", "update"])],
};

const UPDATER_BINDING: Manifest = {
  apiVersion: RBAC_API,
  kind: "ClusterRoleBinding",
  metadata: UPDATER_ROLE.metadata,
  ...grant("ClusterRole", UPDATER_ROLE.metadata.name, {
    name: "multikueue",
    namespace: "open-cluster-management-agent-addon",
  }),
};

/** With impersonation, the hub acts on a spoke as a user that stands for the controller's account. */
function impersonationBinding({ namespace }: OcmSettings): Manifest {
  const name = `cluster:hub:system:serviceaccount:${namespace}:${CONTROLLER_ACCOUNT}`;
  return {
    ...UPDATER_BINDING,
    metadata: { name: `${UPDATER_ROLE.metadata.name}-proxy` },
    subjects: [{ apiGroup: "rbac.authorization.k8s.io", kind: "User", name }],
  };
}

function asDelivered({ metadata, ...rest }: Manifest): Manifest {
  return { ...rest, metadata: { ...metadata, labels: { ...metadata.labels, ...MANAGED_BY, [DELIVERED_BY]: "ocm" } } };
}

/** What one spoke gets, with every value literal. */
export function payloadOf(settings: SharedSettings, capacity: Capacity): Manifest[] {
  const queues = workerParts(narrow(settings, capacity)).map(({ manifest }) => manifest);
  return [WORK_AGENT_ROLE, UPDATER_ROLE, UPDATER_BINDING, ...queues].map(asDelivered);
}

/** One for each spoke. A shared one would change for all its spokes before any could be moved off it. */
export function addOnTemplate(settings: HubSettings, name: string, spoke: KueueWorker): Manifest {
  const ocm = ocmOf(settings);
  const manifests = [
    ...((spoke.delivered as Manifest[] | undefined) ?? payloadOf(settings, spoke)),
    ...(ocm.clusterProxy?.impersonation ? [asDelivered(impersonationBinding(ocm))] : []),
  ];
  return {
    apiVersion: `${ADDON_GROUP}/v1alpha1`,
    kind: "AddOnTemplate",
    metadata: { name: templateName(name) },
    spec: { addonName: ADDON_NAME, agentSpec: { workload: { manifests } } },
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
 * every spoke, so that none is ever left out while its own placement changes. The later ones give each its template.
 */
export function clusterManagementAddOn(namespace: string, spokes: readonly string[]): Manifest {
  const templates = { group: ADDON_GROUP, resource: "addontemplates" };
  const placements = spokes.map((spoke) => ({
    name: spokePlacementName(spoke),
    namespace,
    configs: [{ ...templates, name: templateName(spoke) }],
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
  return admissionCheck(placementCheckName(queue), "open-cluster-management.io/placement", {
    apiGroup: CLUSTER_GROUP,
    kind: "Placement",
    name: queuePlacementName(queue),
  });
}
