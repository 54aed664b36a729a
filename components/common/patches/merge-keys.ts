/** The lists that Kubernetes merges entry by entry. A live test holds them against the API server's OpenAPI. */

/** By a list's path without indexes: the fields that tell its entries apart. A set of plain values has none. */
export type MergeKeys = Readonly<Record<string, readonly string[]>>;

function within(path: string, keys: MergeKeys): MergeKeys {
  return Object.fromEntries(Object.entries(keys).map(([inner, key]) => [`${path}.${inner}`, key]));
}

const NAME = ["name"];

const METADATA: MergeKeys = { "metadata.finalizers": [], "metadata.ownerReferences": ["uid"] };

function containers(path: string): MergeKeys {
  const lists = {
    env: NAME,
    ports: ["containerPort", "protocol"],
    volumeDevices: ["devicePath"],
    volumeMounts: ["mountPath"],
  };
  return { [path]: NAME, ...within(path, lists) };
}

const POD: MergeKeys = {
  ...METADATA,
  ...within("spec", {
    ...containers("containers"),
    ...containers("initContainers"),
    ...containers("ephemeralContainers"),
    hostAliases: ["ip"],
    imagePullSecrets: NAME,
    resourceClaims: NAME,
    schedulingGates: NAME,
    topologySpreadConstraints: ["topologyKey", "whenUnsatisfiable"],
    volumes: NAME,
    ...within("volumes.ephemeral.volumeClaimTemplate", METADATA),
  }),
};

const WORKLOAD = within("spec.template", POD);
const WEBHOOKS: MergeKeys = { webhooks: NAME, "webhooks.matchConditions": NAME };

const BY_KIND: Readonly<Record<string, MergeKeys>> = {
  CronJob: within("spec.jobTemplate", { ...METADATA, ...WORKLOAD }),
  CSINode: { "spec.drivers": NAME },
  DaemonSet: WORKLOAD,
  Deployment: WORKLOAD,
  Job: WORKLOAD,
  MutatingWebhookConfiguration: WEBHOOKS,
  Node: { "spec.podCIDRs": [] },
  Pod: POD,
  PodTemplate: within("template", POD),
  ReplicaSet: WORKLOAD,
  ReplicationController: WORKLOAD,
  ResourceClaimTemplate: within("spec", METADATA),
  Service: { "spec.ports": ["port", "protocol"] },
  ServiceAccount: { secrets: NAME },
  StatefulSet: WORKLOAD,
  ValidatingAdmissionPolicy: { "spec.matchConditions": NAME, "spec.variables": NAME },
  ValidatingWebhookConfiguration: WEBHOOKS,
};

/** Not every group that ends in `.k8s.io` is built in: the Gateway API's, for one, comes from CRDs. */
const BUILT_IN =
  /^(v1$|(apps|autoscaling|batch|policy)\/|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io\/)/;

export function isBuiltInApi(apiVersion: string): boolean {
  return BUILT_IN.test(apiVersion);
}

/** A custom resource has none, as in Kustomize. */
export function mergeKeysOf(apiVersion: string, kind: string): MergeKeys {
  return isBuiltInApi(apiVersion) ? { ...METADATA, ...BY_KIND[kind] } : {};
}
