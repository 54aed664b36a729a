import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { deepMerge, unlessEmpty } from "./data";
import { waitAnnotations } from "./readiness";
import type { Affinity, NodeSelectorTerm, Toleration } from "./scheduling";
import type { Scope } from "./scope";
import { mergeList, mergeOptions, mergeTolerations, type Resources, type WorkloadOptions } from "./workload-options";

type KubeContainer = k8s.types.input.core.v1.Container;
type KubePod = k8s.types.input.core.v1.PodSpec;

// Kubernetes' own types, with plain values wherever options are merged in.
export type EnvVar = k8s.types.input.core.v1.EnvVar & { name: string };
export type Volume = k8s.types.input.core.v1.Volume & { name: string };
export type VolumeMount = k8s.types.input.core.v1.VolumeMount & { mountPath: string };
export type SecurityContext = NonNullable<WorkloadOptions["securityContext"]>;

export interface Container extends KubeContainer {
  name: string;
  env?: EnvVar[];
  volumeMounts?: VolumeMount[];
  resources?: Resources;
  securityContext?: SecurityContext;
}

export interface Pod extends KubePod {
  containers: Container[];
  initContainers?: Container[];
  volumes?: Volume[];
  nodeSelector?: Record<string, string>;
  affinity?: Affinity;
  tolerations?: Toleration[];
  securityContext?: WorkloadOptions["podSecurityContext"];
}

export interface Workload {
  readonly name: string;
  readonly namespace: string;
  /** Cannot change once deployed, so it holds no version and nothing of the user's. */
  readonly selector: Record<string, string>;
  /** On the pods: the checksums and generations that roll them. */
  readonly annotations?: Record<string, pulumi.Input<string>>;
  /** On the workload itself, such as those that tell Pulumi how to wait for it. */
  readonly ownAnnotations?: Record<string, string>;
  /** Holds the component's defaults, which the options are merged over. */
  readonly pod: Pod;
  /** The component's options, then the workload's own. The cluster's `workloadDefaults` are merged beneath them. */
  readonly options: readonly (WorkloadOptions | undefined)[];
  /** The containers, init containers too, that take `resources`, `env` and so on. By default, the first container. */
  readonly mainContainers?: readonly string[];
  /** A condition on nodes that applies whatever affinity the user gives. */
  readonly requireNodes?: NodeSelectorTerm;
}

/** With `RESTRICTED_POD`, what Pod Security's `restricted` level asks for, and a read-only root. */
export const RESTRICTED_CONTAINER: SecurityContext = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ["ALL"] },
};

export const RESTRICTED_POD = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } } as const;

export function secretEnv(name: string, secret: string, key: string): EnvVar {
  return { name, valueFrom: { secretKeyRef: { name: secret, key } } };
}

export function fieldEnv(name: string, fieldPath: string): EnvVar {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}

/** Variables with fixed values. One without a value is left out. */
export function variables(values: Readonly<Record<string, pulumi.Input<string> | undefined>>): EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
}

function mergeSecurity(own?: SecurityContext, user?: SecurityContext): SecurityContext | undefined {
  const escalates = user?.privileged === true || user?.capabilities?.add?.some((name) => name.endsWith("SYS_ADMIN"));
  // Kubernetes refuses either of those beside our default of no escalation.
  return deepMerge(escalates ? { ...own, allowPrivilegeEscalation: undefined } : own, user);
}

function tuned(container: Container, options: WorkloadOptions): Container {
  return {
    ...container,
    resources: deepMerge(container.resources, options.resources),
    securityContext: mergeSecurity(container.securityContext, options.securityContext),
    env: mergeList<EnvVar>(container.env, options.env, ({ name }) => name),
    volumeMounts: mergeList<VolumeMount>(container.volumeMounts, options.volumeMounts, ({ mountPath }) => mountPath),
  };
}

/** Terms are alternatives, so a condition that must always hold goes into each. */
function requiring(affinity: Affinity | undefined, always: NodeSelectorTerm | undefined): Affinity | undefined {
  if (!always) return affinity;
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  const nodeSelectorTerms = terms.map((term) => ({
    matchExpressions: unlessEmpty([...(term.matchExpressions ?? []), ...(always.matchExpressions ?? [])]),
    matchFields: unlessEmpty([...(term.matchFields ?? []), ...(always.matchFields ?? [])]),
  }));
  return deepMerge(affinity, {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  });
}

function podSpec(scope: Scope, { pod, mainContainers, requireNodes }: Workload, options: WorkloadOptions): Pod {
  const main = mainContainers ?? [pod.containers[0]?.name];
  const tune = (container: Container): Container =>
    main.includes(container.name) ? tuned(container, options) : container;
  return {
    ...pod,
    containers: pod.containers.map(tune),
    initContainers: unlessEmpty(pod.initContainers?.map(tune)),
    volumes: mergeList<Volume>(pod.volumes, options.volumes, ({ name }) => name),
    nodeSelector: unlessEmpty(deepMerge(pod.nodeSelector, options.nodeSelector)),
    affinity: unlessEmpty(requiring(deepMerge(pod.affinity, options.affinity), requireNodes)),
    tolerations: mergeTolerations(pod.tolerations, options.tolerations),
    securityContext: deepMerge(pod.securityContext, options.podSecurityContext),
    priorityClassName: options.priorityClassName ?? pod.priorityClassName,
    runtimeClassName: options.runtimeClassName ?? pod.runtimeClassName,
    imagePullSecrets: unlessEmpty(scope.settings.images.pullSecrets?.map((name) => ({ name }))),
  };
}

function partsOf(scope: Scope, kind: string, workload: Workload) {
  const { name, namespace, selector } = workload;
  const options = mergeOptions(scope.settings.workloadDefaults, ...workload.options);
  const labels = { ...options.labels, ...scope.labels(), ...selector };
  const annotations = { ...waitAnnotations(scope.settings.readiness, kind), ...workload.ownAnnotations };
  return {
    metadata: scope.metadata({ name, namespace, labels, annotations }),
    selector: { matchLabels: selector },
    template: {
      metadata: { labels, annotations: unlessEmpty({ ...options.annotations, ...workload.annotations }) },
      spec: podSpec(scope, workload, options),
    },
  };
}

type Rest<Spec> = Omit<Spec, "selector" | "template">;

export function daemonSet(scope: Scope, workload: Workload, strategy = "RollingUpdate"): k8s.apps.v1.DaemonSetArgs {
  const { metadata, ...spec } = partsOf(scope, "DaemonSet", workload);
  const { maxUnavailable } = scope.settings.readiness;
  const updateStrategy = { type: strategy, ...(strategy === "RollingUpdate" && { rollingUpdate: { maxUnavailable } }) };
  return { metadata, spec: { ...spec, updateStrategy } };
}

function builderOf<Spec>(kind: string) {
  return (scope: Scope, workload: Workload, rest: Rest<Spec>) => {
    const { metadata, ...spec } = partsOf(scope, kind, workload);
    return { metadata, spec: { ...rest, ...spec } };
  };
}

export const deployment = builderOf<k8s.types.input.apps.v1.DeploymentSpec>("Deployment");
export const statefulSet = builderOf<k8s.types.input.apps.v1.StatefulSetSpec>("StatefulSet");

/** Kubernetes makes a Job's selector itself, so `workload.selector` only labels the pods. */
export function job(scope: Scope, workload: Workload, rest: Rest<k8s.types.input.batch.v1.JobSpec>) {
  const { metadata, template } = partsOf(scope, "Job", workload);
  return { metadata, spec: { ...rest, template } };
}
