import {
  type Affinity,
  apiGroupOf,
  groupBy,
  type PlainObject,
  RELEASE_TYPE,
  type Resources,
  type SecurityContext,
  type Toleration,
  type Traits,
  valueAt,
} from "../../components/common";

export const RECORDING_VERSION = 1;

export interface RecordedResource {
  readonly type: string;
  /** The logical name: `<cluster id>/<component>/<child>`. */
  readonly name: string;
  readonly parent?: string;
  /** With a placeholder for each secret. */
  readonly inputs: PlainObject;
  /** As given to the resource itself, without what it inherits. */
  readonly options: {
    readonly dependsOn: readonly string[];
    readonly retainOnDelete?: boolean;
    readonly protect?: boolean;
    readonly replaceOnChanges?: readonly string[];
    readonly ignoreChanges?: readonly string[];
    readonly deleteBeforeReplace?: boolean;
    readonly aliases?: readonly { readonly type?: string; readonly name?: string }[];
  };
  readonly traits?: Traits;
}

/** What a review needs to know of a cluster, besides its resources. */
export interface RecordedCluster {
  readonly id: string;
  readonly name: string;
  readonly role: "hub" | "spoke";
  readonly context: string;
  /** Release 0.1.0 recorded none of the rest. */
  readonly wave?: number;
  readonly group?: string;
  /** Pulumi may have no way to it but the mesh. */
  readonly mayNeedMesh?: boolean;
}

/** The project's own program, which a recording does not run. */
export interface RecordedProgram {
  /** True if it imports more than Flotilla's fleet, and so can make resources of its own. */
  readonly custom: boolean;
  /** A digest of each of its files, settings and packages, by a name that a person can read. */
  readonly parts: Readonly<Record<string, string>>;
}

/** What a program would register, in order. It is plain JSON, which later versions read from earlier commits. */
export interface Recording {
  readonly version: typeof RECORDING_VERSION;
  readonly stack: string;
  /** Absent if a component was recorded alone. */
  readonly clusters?: readonly RecordedCluster[];
  /** The fleet refuses to run if a cluster is removed without being retired. */
  readonly guardsRemovals?: boolean;
  /** Only in what `flotilla record` prints in a Pulumi project. */
  readonly program?: RecordedProgram;
  readonly resources: readonly RecordedResource[];
}

export interface Manifest extends PlainObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
  };
}

/** A recorded resource that is a Kubernetes object, or a patch of one. */
export interface RecordedObject extends RecordedResource {
  readonly inputs: Manifest;
}

interface KeyRef {
  readonly name: string;
  readonly key: string;
  readonly optional?: boolean;
}

export interface DataSource {
  readonly name?: string;
  readonly secretName?: string;
  readonly items?: readonly { readonly key: string }[];
  readonly optional?: boolean;
}

export interface RecordedContainer {
  readonly name: string;
  readonly image: string;
  readonly env?: readonly {
    readonly name: string;
    readonly valueFrom?: { readonly secretKeyRef?: KeyRef; readonly configMapKeyRef?: KeyRef };
  }[];
  readonly envFrom?: readonly { readonly secretRef?: DataSource; readonly configMapRef?: DataSource }[];
  readonly volumeMounts?: readonly {
    readonly name: string;
    readonly mountPath: string;
    readonly mountPropagation?: string;
  }[];
  readonly resources?: Resources;
  readonly securityContext?: SecurityContext;
}

interface DataSources {
  readonly secret?: DataSource;
  readonly configMap?: DataSource;
}

/** The parts of a pod's spec that the fleet reads. */
export interface RecordedPod {
  readonly containers: readonly RecordedContainer[];
  readonly initContainers?: readonly RecordedContainer[];
  readonly volumes?: readonly (DataSources & {
    readonly name: string;
    readonly hostPath?: unknown;
    readonly projected?: { readonly sources?: readonly DataSources[] };
    readonly persistentVolumeClaim?: { readonly claimName: string };
  })[];
  readonly nodeSelector?: Record<string, string>;
  readonly affinity?: Affinity;
  readonly tolerations?: readonly Toleration[];
  readonly hostNetwork?: boolean;
  readonly securityContext?: Pick<SecurityContext, "runAsUser" | "runAsNonRoot">;
  readonly priorityClassName?: string;
  readonly runtimeClassName?: string;
  readonly serviceAccountName?: string;
  readonly imagePullSecrets?: readonly { readonly name: string }[];
}

export function isObject(resource: RecordedResource): resource is RecordedObject {
  return resource.type.startsWith("kubernetes:") && resource.type !== RELEASE_TYPE;
}

export function isPatch({ type, inputs }: RecordedResource): boolean {
  // A custom resource's own kind may end so too.
  return type.endsWith("Patch") && !type.endsWith(`:${inputs.kind}`);
}

type Kinded = { readonly apiVersion?: unknown; readonly kind?: unknown };

/** True outside the groups of Kubernetes itself. */
export function isCustom({ apiVersion = "" }: Kinded): boolean {
  const group = apiGroupOf({ apiVersion: String(apiVersion) });
  return group.includes(".") && !group.endsWith(".k8s.io");
}

/** `Job`, but `Job.batch.volcano.sh` for a namesake that is neither Kubernetes' nor Kueue's. */
export function qualifiedKind(object: Kinded): string {
  const group = apiGroupOf({ apiVersion: String(object.apiVersion) });
  return isCustom(object) && group !== "kueue.x-k8s.io" ? `${object.kind}.${group}` : String(object.kind);
}

export function clusterIdOf({ name }: RecordedResource): string {
  return name.split("/")[0] ?? "";
}

/** The second part of the logical name, such as `nova-scheduler` or `nodes`. */
export function componentOf({ name }: Pick<RecordedResource, "name">): string {
  return name.split("/")[1] ?? "";
}

/** The cluster's key that the resource comes from, such as `novaScheduler`. */
export function stackKeyOf(resource: Pick<RecordedResource, "name">): string {
  return componentOf(resource).replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Pulumi spells a CRD's `x-kubernetes-` keys with underscores. */
function asApplied(object: RecordedObject): RecordedObject {
  if (object.inputs.kind !== "CustomResourceDefinition") return object;
  const json = JSON.stringify(object.inputs).replace(/"x_kubernetes_\w+":/g, (key) => key.replaceAll("_", "-"));
  return { ...object, inputs: JSON.parse(json) };
}

/** The objects as Kubernetes gets them, by cluster id. */
export function objectsByCluster({ resources }: Recording): ReadonlyMap<string, readonly RecordedObject[]> {
  return groupBy(resources.filter(isObject).map(asApplied), clusterIdOf);
}

/** `DaemonSet kube-system/kilo`. */
export function describeObject({ kind, metadata: { namespace, name } }: Manifest): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** The same for one object, whatever its API version. */
export function identityOf({ apiVersion, kind, metadata }: Manifest): string {
  return `${apiVersion.replace(/[^/]*$/, "")}${describeObject({ apiVersion, kind, metadata })}`;
}

/** Every other kind that has pods keeps them under `spec.template`. */
const POD_TEMPLATES: Readonly<Record<string, readonly string[]>> = {
  CronJob: ["spec", "jobTemplate", "spec", "template"],
  Pod: [],
  PodTemplate: ["template"],
};

export function podPathOf(kind: unknown): string[] {
  return [...(POD_TEMPLATES[String(kind)] ?? ["spec", "template"]), "spec"];
}

/** The pod of a workload; nothing for other kinds. What a custom resource's controller makes of its template is unknown. */
export function podOf({ inputs }: Pick<RecordedResource, "inputs">): RecordedPod | undefined {
  if (String(inputs.apiVersion).includes(".")) return undefined;
  const pod = valueAt(inputs, podPathOf(inputs.kind));
  return valueAt(pod, ["containers"]) ? (pod as RecordedPod) : undefined;
}

/** The names of a StatefulSet's `volumeClaimTemplates`. */
export function claimTemplatesOf({ inputs }: RecordedObject): string[] {
  const claims = podOf({ inputs }) && valueAt(inputs, ["spec", "volumeClaimTemplates"]);
  return Array.isArray(claims) ? claims.map((claim) => String(valueAt(claim, ["metadata", "name"]))) : [];
}

export function containersOf(pod: RecordedPod): RecordedContainer[] {
  return [...(pod.initContainers ?? []), ...pod.containers];
}

export function imagesOf({ resources }: Recording): string[] {
  const pods = resources.flatMap((resource) => podOf(resource) ?? []);
  return [...new Set(pods.flatMap(containersOf).map(({ image }) => image))].sort();
}
