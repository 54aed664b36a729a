import {
  apiGroupOf,
  describeRequirement,
  type ObjectRequirement,
  type Path,
  type Requirement,
  requireData,
  requireNamespace,
  requireObject,
  uniqueBy,
  valueAt,
} from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import {
  containersOf,
  type DataSource,
  describeObject,
  isPatch,
  podOf,
  type RecordedObject,
  type RecordedPod,
  stackKeyOf,
} from "./recording";

interface Need {
  readonly reason: string;
  readonly path: Path;
}

function dataReferences(pod: RecordedPod, namespace: string, need: Need): ObjectRequirement[] {
  const reference = (kind: "Secret" | "ConfigMap", source: DataSource | undefined): ObjectRequirement[] => {
    const name = source?.secretName ?? source?.name;
    if (name === undefined || source?.optional) return [];
    return [requireData(kind, { namespace, name, keys: source?.items?.map(({ key }) => key) }, need)];
  };
  const fromEnv = containersOf(pod)
    .flatMap(({ env = [] }) => env)
    .map(({ valueFrom: { secretKeyRef: secret, configMapKeyRef: configMap } = {} }) => ({
      secret: secret && { ...secret, items: [secret] },
      configMap: configMap && { ...configMap, items: [configMap] },
    }));
  const fromVolumes = (pod.volumes ?? []).flatMap((volume) => volume.projected?.sources ?? [volume]);
  return [...fromEnv, ...fromVolumes].flatMap(({ secret, configMap }) => [
    ...reference("Secret", secret),
    ...reference("ConfigMap", configMap),
  ]);
}

function podReferences(pod: RecordedPod, namespace: string, need: Need): ObjectRequirement[] {
  const kubectl = `kubectl --context CONTEXT --namespace ${namespace}`;
  const object = (apiVersion: string, kind: string, name?: string, namespace?: string): ObjectRequirement[] => {
    const fix = `Create it, or name one of: ${kubectl} get ${kind.toLowerCase()}`;
    return name === undefined ? [] : [requireObject(apiVersion, kind, name, { ...need, namespace, fix })];
  };
  const login = "--docker-server=REGISTRY --docker-username=USER --docker-password=PASSWORD";
  return [
    ...dataReferences(pod, namespace, need),
    ...(pod.imagePullSecrets ?? []).map(({ name }) =>
      requireData(
        "Secret",
        { namespace, name },
        { ...need, fix: `${kubectl} create secret docker-registry ${name} ${login}` },
      ),
    ),
    ...(pod.volumes ?? []).flatMap((volume) =>
      object("v1", "PersistentVolumeClaim", volume.persistentVolumeClaim?.claimName, namespace),
    ),
    ...object("node.k8s.io/v1", "RuntimeClass", pod.runtimeClassName),
    ...object("scheduling.k8s.io/v1", "PriorityClass", pod.priorityClassName),
  ];
}

function referencesOf(cluster: Cluster, object: RecordedObject): Requirement[] {
  const { apiVersion, kind, metadata } = object.inputs;
  const { name, namespace } = metadata;
  if (isPatch(object)) {
    // A patch is an apply, which would create an empty object under a mistyped name.
    const fix = `Name one of: kubectl --context CONTEXT get ${kind.toLowerCase()}s`;
    const path = clusterPath(cluster, stackKeyOf(object), name);
    return [requireObject(apiVersion, kind, name, { namespace, reason: "the stack declares it", fix, path })];
  }
  const need = { reason: `${describeObject(object.inputs)} needs it`, path: clusterPath(cluster, stackKeyOf(object)) };
  const api: Requirement = { type: "api", apiVersion, kind, ...need, fix: "Install its CRD, or upgrade the cluster." };
  if (namespace === undefined) return [api];
  const pod = podOf(object);
  return [api, requireNamespace(namespace, need), ...(pod ? podReferences(pod, namespace, need) : [])];
}

function kindOf(requirement: Requirement): string {
  return `${requirement.kind}.${apiGroupOf(requirement)}`;
}

/** Requires the object, and each of these keys in it. */
function claimsOf(requirement: Requirement): string[] {
  const thing = describeRequirement(requirement);
  return [thing, ...((requirement.type === "object" && requirement.keys) || []).map((key) => `${thing} ${key}`)];
}

/** Requires what the objects refer to, such as a user's Secret, unless the stack makes it or `stated` has it. */
export function impliedRequirements(
  cluster: Cluster,
  objects: readonly RecordedObject[],
  stated: readonly Requirement[],
): Requirement[] {
  const made = objects.filter((object) => !isPatch(object)).map(({ inputs }) => inputs);
  const ours = new Set(made.map(describeObject));
  const firm = new Set(
    stated.filter((each) => !each.optional && !(each.type === "object" && each.ifPresent)).flatMap(claimsOf),
  );
  const defined = new Set(
    made
      .filter(({ kind }) => kind === "CustomResourceDefinition")
      .map((crd) => `${valueAt(crd, ["spec", "names", "kind"])}.${valueAt(crd, ["spec", "group"])}`),
  );
  const open = objects
    .flatMap((object) => referencesOf(cluster, object))
    .filter((each) => (each.type === "api" ? !defined.has(kindOf(each)) : !ours.has(describeRequirement(each))))
    .filter((each) => !claimsOf(each).every((claim) => firm.has(claim)));
  return uniqueBy(open, (each) => claimsOf(each).join());
}
