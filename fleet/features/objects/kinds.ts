/** What is known of Kubernetes' own kinds without asking a cluster. */
import * as k8s from "@pulumi/kubernetes";
import { apiGroupOf, error, nearest, type Problem } from "../../../components/common";
import type { Kind } from "../../live/client";

/** The kinds without a namespace, for each group in which every other kind has one. */
const CLUSTER_WIDE: Readonly<Record<string, readonly string[]>> = {
  "": ["ComponentStatus", "Namespace", "Node", "PersistentVolume"],
  "admissionregistration.k8s.io": [
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
  ],
  "apiextensions.k8s.io": ["CustomResourceDefinition"],
  "apiregistration.k8s.io": ["APIService"],
  apps: [],
  autoscaling: [],
  batch: [],
  "certificates.k8s.io": ["CertificateSigningRequest", "ClusterTrustBundle"],
  "coordination.k8s.io": [],
  "discovery.k8s.io": [],
  "flowcontrol.apiserver.k8s.io": ["FlowSchema", "PriorityLevelConfiguration"],
  "networking.k8s.io": ["IngressClass", "IPAddress", "ServiceCIDR"],
  "node.k8s.io": ["RuntimeClass"],
  policy: ["PodSecurityPolicy"],
  "rbac.authorization.k8s.io": ["ClusterRole", "ClusterRoleBinding"],
  "resource.k8s.io": ["DeviceClass", "DeviceTaintRule", "ResourceSlice"],
  "scheduling.k8s.io": ["PriorityClass"],
  "storage.k8s.io": ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
};

/** Nothing for a kind of another group, such as a custom resource. */
export function isNamespaced(kind: Kind): boolean | undefined {
  const group = apiGroupOf(kind);
  return Object.hasOwn(CLUSTER_WIDE, group) ? !CLUSTER_WIDE[group]?.includes(kind.kind) : undefined;
}

/** No CRD can add to a group without a dot, so these versions have just the kinds that Pulumi's SDK knows. */
const CLOSED_VERSIONS: Readonly<Record<string, object>> = {
  v1: k8s.core.v1,
  "apps/v1": k8s.apps.v1,
  "autoscaling/v1": k8s.autoscaling.v1,
  "autoscaling/v2": k8s.autoscaling.v2,
  "batch/v1": k8s.batch.v1,
  "policy/v1": k8s.policy.v1,
};

function kindsIn(apiVersion: string): string[] {
  return Object.keys(CLOSED_VERSIONS[apiVersion] ?? {}).filter((name) => !/(List|Patch)$/.test(name));
}

/** Refuses a kind that no cluster of today can serve. */
export function checkKind({ apiVersion, kind }: Kind): Problem[] {
  const kinds = kindsIn(apiVersion);
  if (apiGroupOf({ apiVersion }).includes(".") || kinds.includes(kind)) return [];
  const homes = Object.keys(CLOSED_VERSIONS).filter((other) => kindsIn(other).includes(kind));
  const cause = `Kubernetes has no kind ${kind} in ${apiVersion}.`;
  if (homes.length > 0) return [error("invalid-value", ["apiVersion"], cause, `Use ${homes.join(" or ")}.`)];
  const fix = "Check the kind and its version against: kubectl api-resources";
  const guess = nearest(kind, kinds);
  return [error("invalid-value", ["kind"], cause, guess ? `Did you mean "${guess}"?` : fix)];
}
