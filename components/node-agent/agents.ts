/** The pods of the node agent and the cluster agent. */
import {
  type EnvVar,
  fieldEnv,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  SCRIPTS_FOLDER,
  type Scope,
  secretEnv,
  type Workload,
} from "../common";
import { clusterNameOf, type Settings } from "./args";
import { CODE_FOLDER, FILES_FOLDER } from "./config";
import {
  AGENTS,
  type AgentKey,
  COLLECTOR_DOMAIN,
  LAYER_LABEL,
  NAMESPACE,
  NODE_AGENT_LABELS,
  REDIS,
  REDIS_PASSWORD_KEY,
  REDIS_PORT,
  SCRIPTS,
  UPSTREAM_TELEMETRY_HOST,
  XMPP,
} from "./names";
import { serviceHost } from "./servers";

/** Where each collector serves its metrics. */
export const METRICS_PORT = 9999;

/** The images define only root, but the agents run as any user. */
const AGENT_USER = 65532;

/** The agents write into their working folder, and the images' own is the read-only code folder. */
export const WORK_FOLDER = "/tmp";

const RESOURCES = {
  agent: { requests: { cpu: "250m", memory: "128Mi" }, limits: { cpu: "500m", memory: "256Mi" } },
  clusterAgent: { requests: { cpu: "250m", memory: "256Mi" }, limits: { memory: "1Gi" } },
};

function serverEnv(key: AgentKey, settings: Settings): EnvVar[] {
  const { externalXmpp, externalRedis } = settings;
  return [
    { name: "EJABBERD_DOMAIN", value: externalXmpp?.domain ?? serviceHost(XMPP, settings) },
    secretEnv("NODE_PASSWORD", XMPP, AGENTS[key].passwordKey),
    { name: "REDIS_HOST", value: externalRedis?.host ?? serviceHost(REDIS, settings) },
    { name: "REDIS_PORT", value: String(externalRedis?.port ?? REDIS_PORT) },
    { name: "REDIS_DB_NUMBER", value: String(externalRedis?.database ?? 0) },
    // Without this variable, the agents use the password "secret".
    externalRedis && externalRedis.password === undefined
      ? { name: "REDIS_PASSWORD", value: "" }
      : secretEnv("REDIS_PASSWORD", REDIS, REDIS_PASSWORD_KEY),
  ];
}

function telemetryEnv(key: AgentKey, { telemetry }: Settings): EnvVar[] {
  if (!telemetry) return [];
  const metricsAt = (host: string) => ({
    name: "LOCAL_OTEL_ENDPOINT",
    value: `http://${host}:${METRICS_PORT}/metrics`,
  });
  if (key === "agent") return [fieldEnv("HOST_IP", "status.hostIP"), metricsAt("$(HOST_IP)")];
  // Otherwise the cluster's collector would export to a continuum agent, and there is none.
  const noHigherExport = { name: "MLS_OTEL_HIGHER_EXPORT", value: "OFF" };
  return [noHigherExport, metricsAt(`cluster-otel-collector.${NAMESPACE}.svc.${COLLECTOR_DOMAIN}`)];
}

function agentEnv(key: AgentKey, settings: Settings): EnvVar[] {
  return [
    fieldEnv("NODE_NAME", "spec.nodeName"),
    { name: "CLUSTER_NAME", value: clusterNameOf(settings) },
    ...serverEnv(key, settings),
    { name: "CONFIG_PATH", value: `${FILES_FOLDER}/config/config.yaml` },
    { name: "DESCRIPTION_PATH", value: `${FILES_FOLDER}/descriptions` },
    { name: "LOG_LEVEL", value: settings.logLevel },
    // The file would repeat the pod's log, and is never rotated.
    { name: "MLS_AGENT_LOG_PATH", value: "/dev/null" },
    { name: "MLS_OTEL_NODE_EXPORTER_FLAGS", value: "cpu,meminfo" },
    ...telemetryEnv(key, settings),
    { name: "HOME", value: WORK_FOLDER },
    { name: "PYTHONUNBUFFERED", value: "1" },
    ...(key === "clusterAgent" ? [{ name: "PYTHONPATH", value: `${CODE_FOLDER}/fluidity` }] : []),
  ];
}

/** A collector is named after its node, so with telemetry two agents on one node would replace each other's. */
function placement(key: AgentKey, { telemetry }: Settings): Workload["requireNodes"] {
  if (key === "agent" || !telemetry) return undefined;
  return { matchExpressions: [{ key: LAYER_LABEL, operator: "NotIn", values: [NODE_AGENT_LABELS[LAYER_LABEL]] }] };
}

export function agentWorkload(
  key: AgentKey,
  scope: Scope,
  settings: Settings,
  annotations: Workload["annotations"],
): Workload {
  const { workload, app, layer, image, configMaps } = AGENTS[key];
  const shared = {
    ...scope.image(image),
    workingDir: WORK_FOLDER,
    env: agentEnv(key, settings),
    resources: RESOURCES[key],
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [
      ...Object.keys(configMaps).map((name) => ({ name, mountPath: `${FILES_FOLDER}/${name}`, readOnly: true })),
      { name: "scripts", mountPath: SCRIPTS_FOLDER, readOnly: true },
      { name: "work", mountPath: WORK_FOLDER },
    ],
  };
  const healthy = { exec: { command: ["python3", "-IS", `${SCRIPTS_FOLDER}/probe.py`] }, timeoutSeconds: 5 };
  const agent = {
    name: app,
    command: ["python3", `${SCRIPTS_FOLDER}/start.py`, layer, `${CODE_FOLDER}/main.py`],
    ...shared,
    startupProbe: { ...healthy, periodSeconds: 5, failureThreshold: 120 },
    readinessProbe: healthy,
    livenessProbe: { ...healthy, failureThreshold: 6 },
  };
  return {
    name: workload,
    namespace: NAMESPACE,
    selector: { app },
    annotations,
    options: [settings, settings[key]],
    mainContainers: ["wait", app],
    requireNodes: placement(key, settings),
    pod: {
      ...(key === "agent"
        ? { nodeSelector: NODE_AGENT_LABELS, automountServiceAccountToken: false }
        : { serviceAccountName: workload }),
      enableServiceLinks: false,
      hostAliases: [{ ip: "127.0.0.1", hostnames: [UPSTREAM_TELEMETRY_HOST] }],
      securityContext: { ...RESTRICTED_POD, runAsUser: AGENT_USER, runAsGroup: AGENT_USER },
      initContainers: [{ name: "wait", command: ["python3", `${SCRIPTS_FOLDER}/wait.py`, layer], ...shared }],
      containers: [agent],
      volumes: [
        ...Object.entries(configMaps).map(([name, configMap]) => ({ name, configMap: { name: configMap } })),
        { name: "scripts", configMap: { name: SCRIPTS } },
        { name: "work", emptyDir: {} },
      ],
    },
  };
}
