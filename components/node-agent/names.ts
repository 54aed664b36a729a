/** Names that the agents' code looks up, and that no setting changes. */
export const NAMESPACE = "mlsysops-framework";
export const APP_NAMESPACE = "mlsysops";
export const API_GROUP = "mlsysops.eu";
export const COLLECTOR_ACCOUNT = "mlsysops-agents-sa";
export const COLLECTOR_DOMAIN = "cluster.local";
export const XMPP_PORT = 5222;

/** The agents send their own logs and metrics to this host, whatever `TELEMETRY_ENDPOINT` says. */
export const UPSTREAM_TELEMETRY_HOST = "karmada.mlsysops.eu";

/** What the cluster agent starts on each node when telemetry is on. */
export const TELEMETRY_IMAGES = [
  "otel/opentelemetry-collector-contrib:0.113.0",
  "quay.io/prometheus/node-exporter:latest",
] as const;

export const LAYER_LABEL = "mlsysops.eu/continuumLayer";

/** What makes a node run the node agent. */
export const NODE_AGENT_LABELS = { [LAYER_LABEL]: "node" } as const;

export const XMPP = "mlsysops-xmpp";
export const REDIS = "mlsysops-redis";
export const REDIS_PORT = 6379;
export const SCRIPTS = "mlsysops-scripts";
export const NODE_PASSWORD_KEY = "node-password";
export const CLUSTER_PASSWORD_KEY = "cluster-password";
export const REDIS_PASSWORD_KEY = "password";

/** The two agents, by their key in the arguments. The objects have upstream's names, so that they can be adopted. */
export const AGENTS = {
  agent: {
    layer: "node",
    workload: "mlsysops-node-agent",
    app: "node-agent",
    image: "nodeAgent",
    mechanism: "fluidity_proxy",
    passwordKey: NODE_PASSWORD_KEY,
    configMaps: {
      config: "node-agents-config",
      descriptions: "node-system-descriptions",
      policies: "node-agents-policies",
    },
  },
  clusterAgent: {
    layer: "cluster",
    workload: "mlsysops-cluster-agent",
    app: "cluster-agent",
    image: "clusterAgent",
    mechanism: "fluidity",
    passwordKey: CLUSTER_PASSWORD_KEY,
    configMaps: {
      config: "cluster-agents-config",
      descriptions: "cluster-system-description",
      policies: "cluster-agents-policies",
    },
  },
} as const;

export type AgentKey = keyof typeof AGENTS;

export const AGENT_KEYS = ["agent", "clusterAgent"] as const;
