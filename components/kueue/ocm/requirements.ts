import { type Requirement, requireNamespace, requireObject, valueAt } from "../../common";
import { type HubSettings, type OcmSettings, ocmOf } from "../args";
import { KUEUE_GROUP, KUEUE_ITSELF } from "../frameworks";
import { isStockController } from "./check";
import { ADDON_GROUP, CLUSTER_GROUP, clusterSetBinding } from "./manifests";

function helm(chart: string, version: string, namespace: string, ...flags: string[]): string {
  const source = `--repo https://open-cluster-management.io/helm-charts --version ${version}`;
  const target = `--kube-context CONTEXT --namespace ${namespace} --create-namespace`;
  return [`helm upgrade --install ${chart} ${chart}`, source, target, ...flags].join(" ");
}

const GATES = ["ManagedClusterAutoApproval", "DefaultClusterSet"].map((feature) => ({ feature, mode: "Enable" }));

/** The chart holds only an operator, which makes the CRDs after Helm has returned. */
const INSTALL_HUB = [
  helm(
    "cluster-manager",
    "1.3.1",
    "open-cluster-management",
    "--set createBootstrapSA=true",
    `--set-json 'clusterManager.registrationConfiguration.featureGates=${JSON.stringify(GATES)}'`,
  ),
  "kubectl --context CONTEXT wait clustermanager/cluster-manager --for=condition=HubRegistrationDegraded=False --timeout=5m",
].join("\n");

/** The spoke joins with a kubeconfig of the hub's bootstrap account, which is a secret of the whole fleet. */
function joinCommands(name: string, isDialled: boolean): string {
  const account = "--namespace open-cluster-management create token agent-registration-bootstrap";
  const flags = [
    `--set klusterlet.clusterName=${name} --set-file bootstrapHubKubeConfig=FILE`,
    ...(isDialled ? ["--set 'klusterlet.externalServerURLs[0].url=https://SPOKE_HOST:6443'"] : []),
  ];
  return [
    `Write a kubeconfig FILE with the hub's address, its CA and the token from: kubectl --context CONTEXT ${account}`,
    `Then join the spoke: ${helm("klusterlet", "1.3.1", "open-cluster-management", ...flags).replace("CONTEXT", "SPOKE")}`,
    `Unless the hub approves spokes by itself, run: clusteradm accept --context CONTEXT --clusters ${name}`,
  ].join("\n");
}

function api(apiVersion: string, kind: string, reason: string, fix: string): Requirement {
  return { type: "api", apiVersion, kind, reason, fix, path: ["mode"] };
}

function hubRequirements(): Requirement[] {
  const reason = "mode ocm needs the hub of Open Cluster Management 1.0 or later";
  return [
    api(`${ADDON_GROUP}/v1alpha1`, "ClusterManagementAddOn", reason, INSTALL_HUB),
    api(`${ADDON_GROUP}/v1alpha1`, "AddOnTemplate", reason, INSTALL_HUB),
    api(`${CLUSTER_GROUP}/v1beta1`, "Placement", reason, INSTALL_HUB),
    api(`${CLUSTER_GROUP}/v1beta2`, "ManagedClusterSetBinding", reason, INSTALL_HUB),
    requireObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", `placements.${CLUSTER_GROUP}`, {
      reason,
      fix: INSTALL_HUB,
      path: ["mode"],
      inspect: (crd) => (JSON.stringify(crd).includes('"celSelector"') ? undefined : "is too old to have celSelector"),
    }),
  ];
}

function controllerRequirements({ images }: HubSettings, { namespace }: OcmSettings): Requirement[] {
  const image =
    "--set global.imageOverrides.cluster_permission=quay.io/open-cluster-management/cluster-permission:latest";
  const oldKueueApi = api(
    `${KUEUE_GROUP}/v1beta1`,
    "AdmissionCheck",
    "the add-on's controller speaks no later version",
    "Install a Kueue that still serves v1beta1, or name a later controller in images.overrides.kueueAddon.",
  );
  return [
    requireNamespace(namespace, { reason: "the add-on's controller runs in it", path: ["ocm", "namespace"] }),
    api(
      "authentication.open-cluster-management.io/v1beta1",
      "ManagedServiceAccount",
      "the add-on gets each spoke's token from it",
      helm("managed-serviceaccount", "0.10.0", "open-cluster-management-addon", "--set hubDeployMode=AddOnTemplate"),
    ),
    api(
      "rbac.open-cluster-management.io/v1alpha1",
      "ClusterPermission",
      "the add-on grants the hub its rights on each spoke with it",
      helm("cluster-permission", "0.16.2", "open-cluster-management", image),
    ),
    ...(isStockController(images) ? [{ ...oldKueueApi, partOf: KUEUE_ITSELF }] : []),
  ];
}

function proxyRequirement(): Requirement {
  const flags = "--set userServer.enabled=true,enableServiceProxy=true";
  const placement =
    "--set installByPlacement.placementName=global,installByPlacement.placementNamespace=open-cluster-management-addon";
  return requireObject(`${ADDON_GROUP}/v1alpha1`, "ClusterManagementAddOn", "cluster-proxy", {
    reason: "the hub reaches its spokes through it",
    fix: helm("cluster-proxy", "0.11.0", "open-cluster-management-addon", flags, placement),
    path: ["ocm", "clusterProxy"],
    standIn: { spec: {} },
  });
}

function clusterSetRequirements(namespace: string, ocm: OcmSettings): Requirement[] {
  const set = requireObject(`${CLUSTER_GROUP}/v1beta2`, "ManagedClusterSet", ocm.clusterSet, {
    reason: "placements choose spokes from it",
    fix: "Name one of: kubectl --context CONTEXT get managedclustersets",
    path: ["ocm", "clusterSet"],
    standIn: { spec: { clusterSelector: { selectorType: "LabelSelector", labelSelector: {} } } },
  });
  const { apiVersion, kind, metadata, spec } = clusterSetBinding(namespace, ocm);
  const binding = requireObject(apiVersion, kind, metadata.name, {
    namespace,
    reason: "placements see only the sets that are bound to their namespace",
    fix: "Set ocm.bindClusterSet to true.",
    path: ["ocm", "bindClusterSet"],
    standIn: { spec },
  });
  return ocm.bindClusterSet ? [set] : [set, binding];
}

function managedClusterRequirement(name: string, { clusterProxy }: OcmSettings): Requirement {
  const url = `https://${name}.invalid`;
  return requireObject(`${CLUSTER_GROUP}/v1`, "ManagedCluster", name, {
    reason: "OCM delivers that spoke's queues and the hub's access to it",
    fix: [
      joinCommands(name, !clusterProxy),
      "If it has joined under another name, give that as the spoke's kueue.managedCluster.",
    ].join("\n"),
    path: ["spokes", name],
    inspect(cluster) {
      if (valueAt(cluster, ["spec", "hubAcceptsClient"]) !== true) return "is not accepted by the hub";
      const address = valueAt(cluster, ["spec", "managedClusterClientConfigs", 0, "url"]);
      return clusterProxy || address ? undefined : "has registered no address";
    },
    standIn: { spec: { hubAcceptsClient: true, managedClusterClientConfigs: [{ url }] } },
  });
}

export function ocmRequirements(settings: HubSettings): Requirement[] {
  const ocm = ocmOf(settings);
  return [
    ...hubRequirements(),
    ...controllerRequirements(settings, ocm),
    ...(ocm.clusterProxy ? [proxyRequirement()] : []),
    ...clusterSetRequirements(settings.namespace, ocm),
    ...Object.keys(settings.spokes).map((name) => managedClusterRequirement(name, ocm)),
  ];
}
