import type * as k8s from "@pulumi/kubernetes";
import {
  type Container,
  daemonSet,
  deployment,
  fieldEnv,
  fromHost,
  job,
  type Mounted,
  mounted,
  type Pod,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  rollOnChange,
  type Scope,
  type Toleration,
  type Workload,
  type WorkloadOptions,
} from "../common";
import type { Settings } from "./args";

/** Each is the name of a program, and of its workload and its account, as in upstream's manifests. */
export const [MASTER, WORKER, GC] = ["nfd-master", "nfd-worker", "nfd-gc"] as const;
export const PRUNE = "nfd-prune";

export const WORKER_CONFIG = { name: "nfd-worker-conf", key: "nfd-worker.conf" };

const CONFIG_FOLDER = "/etc/kubernetes/node-feature-discovery";
const HEALTH = { httpGet: { path: "/healthz", port: "http" } };
const ON_CONTROL_PLANE: Toleration = {
  key: "node-role.kubernetes.io/control-plane",
  operator: "Exists",
  effect: "NoSchedule",
};
const ON_GPU_NODES: Toleration = { key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule" };

/** Those of upstream's chart. */
const RESOURCES = {
  [MASTER]: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "4Gi" } },
  [WORKER]: { requests: { cpu: "5m", memory: "64Mi" }, limits: { memory: "512Mi" } },
  [GC]: { requests: { cpu: "10m", memory: "128Mi" }, limits: { memory: "1Gi" } },
};

type Program = keyof typeof RESOURCES;

function podOf(scope: Scope, program: Program, container: Partial<Container>, rest: Partial<Pod> = {}): Pod {
  const main: Container = {
    name: program,
    ...scope.image("nodeFeatureDiscovery"),
    command: [program],
    resources: RESOURCES[program],
    securityContext: RESTRICTED_CONTAINER,
    ...container,
    env: [fieldEnv("NODE_NAME", "spec.nodeName"), ...(container.env ?? [])],
  };
  return { serviceAccountName: program, securityContext: RESTRICTED_POD, containers: [main], ...rest };
}

function serving(initialDelaySeconds?: number): Partial<Container> {
  return {
    ports: [{ name: "http", containerPort: 8080 }],
    livenessProbe: { ...HEALTH, initialDelaySeconds },
    readinessProbe: { ...HEALTH, failureThreshold: 10 },
  };
}

function workloadOf(name: string, settings: Settings, own: WorkloadOptions, pod: Pod): Workload {
  return { name, namespace: settings.namespace, selector: { app: name }, pod, options: [settings, own] };
}

function ruleTaints({ rules }: Settings) {
  return Object.values(rules).flatMap(({ taints = [] }) => taints);
}

/** Under `prune` it stays, with no pod. Pulumi would delete it only after the Job had run, and it would label again. */
export function masterOf(scope: Scope, settings: Settings): k8s.apps.v1.DeploymentArgs {
  const args = ruleTaints(settings).length > 0 ? ["-enable-taints"] : undefined;
  // In a large cluster, its first list of all features takes minutes.
  const container = { ...serving(), args, startupProbe: { ...HEALTH, failureThreshold: 30 } };
  const pod = podOf(scope, MASTER, container, { tolerations: [ON_CONTROL_PLANE] });
  return deployment(scope, workloadOf(MASTER, settings, settings.master, pod), { replicas: settings.prune ? 0 : 1 });
}

export function pruneJobOf(scope: Scope, settings: Settings): k8s.batch.v1.JobArgs {
  const pod = podOf(
    scope,
    MASTER,
    { args: ["-prune"] },
    { tolerations: [{ operator: "Exists" }], restartPolicy: "Never" },
  );
  return job(scope, workloadOf(PRUNE, settings, settings.master, pod), {});
}

function workerVolumes(): Mounted[] {
  const host = (path: string): Mounted =>
    fromHost(`host${path.replaceAll("/", "-")}`, { path, at: `/host-${path.slice(1)}`, readOnly: true });
  return [
    ...["/boot", "/etc/os-release", "/lib", "/proc/swaps", "/sys", "/usr/lib"].map(host),
    mounted({ name: "config", configMap: { name: WORKER_CONFIG.name } }, CONFIG_FOLDER, true),
    // Other programs leave labels here, such as GPU feature discovery without the NodeFeature API.
    fromHost("features", { path: `${CONFIG_FOLDER}/features.d`, type: "DirectoryOrCreate", readOnly: true }),
  ];
}

export function workerOf(scope: Scope, settings: Settings): k8s.apps.v1.DaemonSetArgs {
  const volumes = workerVolumes();
  const container = {
    ...serving(10),
    env: [fieldEnv("POD_NAME", "metadata.name"), fieldEnv("POD_UID", "metadata.uid")],
    volumeMounts: volumes.flatMap(({ mounts }) => mounts),
  };
  // Evicted by a rule's taint, it would take the node's features along, and with them the taint.
  const ofRules = ruleTaints(settings).map(({ key, effect }): Toleration => ({ key, operator: "Exists", effect }));
  const pod = podOf(scope, WORKER, container, {
    volumes: volumes.map(({ volume }) => volume),
    tolerations: [ON_GPU_NODES, ...ofRules],
  });
  const annotations = rollOnChange("config", settings.worker.config);
  return daemonSet(scope, { ...workloadOf(WORKER, settings, settings.worker, pod), annotations });
}

export function gcOf(scope: Scope, settings: Settings): k8s.apps.v1.DeploymentArgs {
  const pod = podOf(scope, GC, serving(10), { tolerations: [ON_CONTROL_PLANE] });
  return deployment(scope, workloadOf(GC, settings, settings.gc, pod), { replicas: 1 });
}
