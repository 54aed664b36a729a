/** What an object refers to, and which of the stack's objects that is. */

import {
  type ApiRequirement,
  apiGroupOf,
  type ObjectRequirement,
  type Path,
  type Requirement,
  requireData,
  requireNamespace,
  requireObject,
  valueAt,
} from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { originOf } from "./origin";
import {
  claimTemplatesOf,
  containersOf,
  type DataSource,
  describeObject,
  identityOf,
  isPatch,
  podOf,
  qualifiedKind,
  type RecordedObject,
  type RecordedPod,
  stackKeyOf,
} from "./recording";

interface Need {
  readonly reason: string;
  readonly path: Path;
}

/** Kubernetes puts this ConfigMap into every namespace. */
const ROOT_CA = "kube-root-ca.crt";

/** The Secrets and ConfigMaps that a pod reads: either those that it marks as optional, or the others. */
function dataReferences(pod: RecordedPod, namespace: string, need: Need, optional = false): ObjectRequirement[] {
  const reference = (kind: "Secret" | "ConfigMap", source: DataSource | undefined): ObjectRequirement[] => {
    const name = source?.secretName ?? source?.name;
    if (name === undefined || name === ROOT_CA || (source?.optional ?? false) !== optional) return [];
    return [requireData(kind, { namespace, name, keys: source?.items?.map(({ key }) => key) }, need)];
  };
  const fromEnv = containersOf(pod)
    .flatMap(({ env = [] }) => env)
    .map(({ valueFrom: { secretKeyRef: secret, configMapKeyRef: configMap } = {} }) => ({
      secret: secret && { ...secret, items: [secret] },
      configMap: configMap && { ...configMap, items: [configMap] },
    }));
  const whole = containersOf(pod)
    .flatMap(({ envFrom = [] }) => envFrom)
    .map(({ secretRef, configMapRef }) => ({ secret: secretRef, configMap: configMapRef }));
  const fromVolumes = (pod.volumes ?? []).flatMap((volume) => volume.projected?.sources ?? [volume]);
  return [...fromEnv, ...whole, ...fromVolumes].flatMap(({ secret, configMap }) => [
    ...reference("Secret", secret),
    ...reference("ConfigMap", configMap),
  ]);
}

/** A StatefulSet's claim templates take the place of its pod's volumes of the same name. */
function podAsCreated(workload: RecordedObject): RecordedPod | undefined {
  const [pod, claims] = [podOf(workload), claimTemplatesOf(workload)];
  return pod && { ...pod, volumes: pod.volumes?.filter(({ name }) => !claims.includes(name)) };
}

function podReferences(pod: RecordedPod, namespace: string, need: Need): ObjectRequirement[] {
  const kubectl = `kubectl --context CONTEXT --namespace ${namespace}`;
  const object = (apiVersion: string, kind: string, name?: string, namespace?: string): ObjectRequirement[] => {
    const key =
      kind === "RuntimeClass" && name?.startsWith("nvidia")
        ? "Set devicePlugin.createRuntimeClass: true"
        : "Declare it under objects";
    const fix = `${key}, create it yourself, or name one of: ${kubectl} get ${kind.toLowerCase()}`;
    return name ? [requireObject(apiVersion, kind, name, { ...need, namespace, fix })] : [];
  };
  const login = "--docker-server=REGISTRY --docker-username=USER --docker-password=PASSWORD";
  return [
    ...dataReferences(pod, namespace, need),
    ...(pod.imagePullSecrets ?? []).map(({ name }) =>
      requireData(
        "Secret",
        { namespace, name },
        {
          ...need,
          fix: `Use images.logins in its place, or run: ${kubectl} create secret docker-registry ${name} ${login}`,
        },
      ),
    ),
    ...(pod.volumes ?? []).flatMap((volume) =>
      object("v1", "PersistentVolumeClaim", volume.persistentVolumeClaim?.claimName, namespace),
    ),
    ...(pod.serviceAccountName === "default" ? [] : object("v1", "ServiceAccount", pod.serviceAccountName, namespace)),
    ...object("node.k8s.io/v1", "RuntimeClass", pod.runtimeClassName),
    ...object("scheduling.k8s.io/v1", "PriorityClass", pod.priorityClassName),
  ];
}

/** What must exist for the object to work. */
export function referencesOf(cluster: Cluster, object: RecordedObject): Requirement[] {
  const { apiVersion, kind, metadata } = object.inputs;
  const { name, namespace } = metadata;
  if (isPatch(object)) {
    // A patch is an apply, which would create an empty object under a mistyped name.
    const fix = `Name one of: kubectl --context CONTEXT get ${kind.toLowerCase()}s`;
    const path = clusterPath(cluster, stackKeyOf(object), name);
    return [requireObject(apiVersion, kind, name, { namespace, reason: "the stack declares it", fix, path })];
  }
  const need = { reason: `${describeObject(object.inputs)} needs it`, path: originOf(cluster, object) };
  const fix = "Install its CRD, or upgrade the cluster.";
  const api: Requirement = { type: "api", apiVersion, kind, ...need, fix };
  if (namespace === undefined) return [{ ...api, clusterWide: true }];
  const pod = podAsCreated(object);
  return [api, requireNamespace(namespace, need), ...(pod ? podReferences(pod, namespace, need) : [])];
}

/** What its pods read if it is there when they start. */
export function optionalReferencesOf(object: RecordedObject): Requirement[] {
  const pod = podAsCreated(object);
  return pod ? dataReferences(pod, object.inputs.metadata.namespace ?? "", { reason: "", path: [] }, true) : [];
}

/** Names what is required, whatever its API version. */
export function keyOf(requirement: ObjectRequirement | Pick<ApiRequirement, "type" | "apiVersion" | "kind">): string {
  const { kind } = requirement;
  if (requirement.type === "api") return `API ${kind}.${apiGroupOf(requirement)}`;
  return identityOf({
    apiVersion: requirement.apiVersion,
    kind,
    metadata: { name: requirement.name, namespace: requirement.namespace },
  });
}

/** The objects that the stack makes, by the key of each requirement that they meet. */
export function makersAmong(objects: readonly RecordedObject[]): ReadonlyMap<string, RecordedObject> {
  const makers = new Map<string, RecordedObject>();
  for (const object of objects.filter((each) => !isPatch(each))) {
    const { inputs } = object;
    makers.set(identityOf(inputs), object);
    if (qualifiedKind(inputs) === "CustomResourceDefinition")
      makers.set(`API ${valueAt(inputs, ["spec", "names", "kind"])}.${valueAt(inputs, ["spec", "group"])}`, object);
  }
  return makers;
}
