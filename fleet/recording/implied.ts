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
  identityOf,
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
  const need = { reason: `${describeObject(object.inputs)} needs it`, path: clusterPath(cluster, stackKeyOf(object)) };
  const api: Requirement = { type: "api", apiVersion, kind, ...need, fix: "Install its CRD, or upgrade the cluster." };
  if (namespace === undefined) return [api];
  const pod = podOf(object);
  return [api, requireNamespace(namespace, need), ...(pod ? podReferences(pod, namespace, need) : [])];
}

/** Names what is required, whatever its API version. */
export function keyOf(requirement: Requirement): string {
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
    if (inputs.kind === "CustomResourceDefinition")
      makers.set(`API ${valueAt(inputs, ["spec", "names", "kind"])}.${valueAt(inputs, ["spec", "group"])}`, object);
  }
  return makers;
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
  const makers = makersAmong(objects);
  const firm = new Set(
    stated.filter((each) => !each.optional && !(each.type === "object" && each.ifPresent)).flatMap(claimsOf),
  );
  const open = objects
    .flatMap((object) => referencesOf(cluster, object))
    .filter((each) => !makers.has(keyOf(each)))
    .filter((each) => !claimsOf(each).every((claim) => firm.has(claim)));
  return uniqueBy(open, (each) => claimsOf(each).join());
}
