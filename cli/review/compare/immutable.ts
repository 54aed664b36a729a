/** Fields that cannot change in place: those for which the provider replaces the object, and those where it fails. */

import { type Path, parseQuantity, startsWith, valueAt } from "../../../components/common";
import { isPatch, qualifiedKind, type RecordedResource } from "../../../fleet/recording/recording";
import { isRelease } from "../../../fleet/recording/releases";
import { isPassword } from "./comparison";
import { type FieldChange, parsePath } from "./fields";

type FieldsByKind = Readonly<Record<string, readonly string[]>>;

const IDENTITY = ["metadata.name", "metadata.namespace"];
const DATA = ["data", "stringData", "binaryData"];

function inSpec(...fields: string[]): string[] {
  return fields.map((field) => `spec.${field}`);
}

const VOLUME_SOURCES = inSpec(
  ...["awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc", "flexVolume", "flocker"],
  ...["gcePersistentDisk", "glusterfs", "hostPath", "iscsi", "local", "nfs", "photonPersistentDisk"],
  ...["portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume"],
);

/** As in the Kubernetes provider 4.25, with mutable ConfigMaps and Secrets. */
const REPLACED: FieldsByKind = {
  ClusterRoleBinding: ["roleRef"],
  DaemonSet: inSpec("selector"),
  Deployment: inSpec("selector"),
  Job: inSpec("completions", "parallelism", "selector", "template"),
  PersistentVolume: VOLUME_SOURCES,
  PersistentVolumeClaim: inSpec("accessModes", "selector", "storageClassName", "volumeName"),
  // The provider names most of its fields, and the server refuses nearly all others.
  Pod: ["spec"],
  ResourceQuota: inSpec("scopes"),
  RoleBinding: ["roleRef"],
  Secret: ["type"],
  Service: inSpec("clusterIP"),
  StatefulSet: inSpec("podManagementPolicy", "revisionHistoryLimit", "selector", "serviceName", "volumeClaimTemplates"),
  StorageClass: ["parameters", "provisioner"],
};

/** The provider sends these as an update, and the API server or Kueue refuses it. */
const REFUSED: FieldsByKind = {
  AdmissionCheck: inSpec("controllerName"),
  ClusterQueue: inSpec("concurrentAdmissionPolicy"),
  CustomResourceDefinition: inSpec("group", "scope", "names.kind", "names.plural"),
  IngressClass: inSpec("controller"),
  Job: inSpec("backoffLimitPerIndex", "completionMode", "managedBy", "podFailurePolicy", "successPolicy"),
  LocalQueue: inSpec("clusterQueue"),
  PersistentVolumeClaim: inSpec("dataSource", "dataSourceRef", "volumeMode"),
  PriorityClass: ["preemptionPolicy", "value"],
  RuntimeClass: ["handler"],
  StorageClass: ["reclaimPolicy", "volumeBindingMode"],
  Topology: inSpec("levels"),
};

/**
 * The provider previews a replacement as an apply over the old object. It excuses a refusal only in the words "field is
 * immutable", and the API server has others for these kinds.
 */
const NO_PREVIEW_OF_REPLACEMENT = [
  "ClusterRoleBinding",
  "Pod",
  "RoleBinding",
  "Service",
  "StatefulSet",
  "StorageClass",
];

/** True if the preview fails on a replacement that keeps this object's name. */
export function failsInPreview({ inputs }: RecordedResource): boolean {
  return NO_PREVIEW_OF_REPLACEMENT.includes(qualifiedKind(inputs));
}

/** Those of `patterns` that a change touches. They are written as for Pulumi's `replaceOnChanges`, with `*` for any key. */
export function touched(patterns: readonly string[], fields: readonly Pick<FieldChange, "path">[]): string[] {
  return patterns.filter((pattern) => {
    const steps = parsePath(pattern);
    return fields.some((field) => {
      const path: Path = field.path.map(String);
      const spelt = steps.map((step, index) => (step === "*" ? (path[index] ?? step) : step));
      return startsWith(path, spelt) || (startsWith(spelt, path) && changesWithin(field, spelt.slice(path.length)));
    });
  });
}

function changesWithin({ before, after }: FieldChange, rest: Path): boolean {
  return valueAt(before, rest) !== valueAt(after, rest);
}

/** The fields whose change makes this update a replacement. */
export function replacingFields(after: RecordedResource, fields: readonly FieldChange[]): string[] {
  if (isPassword(after)) return [...new Set(fields.map(({ path }) => String(path[0])))];
  if (isRelease(after)) return touched(["name", "namespace"], fields);
  const [kind, { immutable }] = [qualifiedKind(after.inputs), after.inputs];
  const own = isPatch(after) ? [] : [...(REPLACED[kind] ?? []), ...(immutable === true ? DATA : [])];
  return touched([...new Set([...IDENTITY, ...own, ...(after.options.replaceOnChanges ?? [])])], fields);
}

function shrinks(before: RecordedResource, after: RecordedResource): boolean {
  const [old, fresh] = [before, after].map(({ inputs }) =>
    valueAt(inputs, ["spec", "resources", "requests", "storage"]),
  );
  return typeof old === "string" && typeof fresh === "string" && parseQuantity(fresh).lt(parseQuantity(old));
}

/** The fields whose change the cluster will refuse. */
export function refusedFields(
  before: RecordedResource,
  after: RecordedResource,
  fields: readonly FieldChange[],
): string[] {
  const [kind, { immutable }] = [qualifiedKind(before.inputs), before.inputs];
  const hasTopology = kind === "ResourceFlavor" && valueAt(before.inputs, ["spec", "topologyName"]) !== undefined;
  return touched(
    [
      ...(REFUSED[kind] ?? []),
      ...(immutable === true ? [...DATA, "immutable"] : []),
      ...(hasTopology ? inSpec("nodeLabels", "tolerations", "topologyName") : []),
      ...(kind === "PersistentVolumeClaim" && shrinks(before, after) ? inSpec("resources.requests.storage") : []),
    ],
    fields,
  );
}
