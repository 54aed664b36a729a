/** ejabberd and Redis. */
import type * as k8s from "@pulumi/kubernetes";
import {
  type Pod,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  SCRIPTS_FOLDER,
  type Scope,
  secretEnv,
  toYaml,
  type Workload,
} from "../common";
import { clusterNameOf, type Settings } from "./args";
import { type Files, nodeNames, XMPP_SCRIPTS } from "./files";
import {
  CLUSTER_PASSWORD_KEY,
  NAMESPACE,
  NODE_PASSWORD_KEY,
  REDIS,
  REDIS_PASSWORD_KEY,
  REDIS_PORT,
  XMPP,
  XMPP_PORT,
} from "./names";

/** The users of the two images. */
const EJABBERD_USER = 9000;
const REDIS_USER = 999;

/** The image's Erlang binary has this file capability, so it cannot be executed without it. */
export const EJABBERD_CAPABILITY = { name: "NET_BIND_SERVICE", since: "23.04" } as const;

export const RUN_FOLDER = "/run/xmpp";
export const DATA_FOLDER = "/opt/ejabberd/database";
const CERTIFICATE = `${RUN_FOLDER}/server.pem`;

export const REDIS_AUTH_FILE = "auth.conf";

/** Fully qualified, so that the cluster's DNS answers the agents' SRV queries itself, also on a site that is offline. */
export function serviceHost(service: string, { clusterDomain }: Settings): string {
  return `${service}.${NAMESPACE}.svc.${clusterDomain}`;
}

/** The port's name makes the SRV record. */
export function serviceSpec(app: string, name: string, port: number): k8s.types.input.core.v1.ServiceSpec {
  return { type: "ClusterIP", selector: { app }, ports: [{ name, port, targetPort: name }] };
}

function ejabberdConfig(settings: Settings): unknown {
  return {
    hosts: [serviceHost(XMPP, settings)],
    // At `info`, every probe is logged.
    loglevel: "warning",
    certfiles: [CERTIFICATE],
    acme: { auto: false },
    auth_password_format: "scram",
    acl: { agents: { user: [clusterNameOf(settings), ...nodeNames(settings)] } },
    access_rules: { agents: { allow: "agents" } },
    s2s_access: "none",
    // The default is one registration in ten minutes for each address, and pods may share one.
    registration_timeout: "infinity",
    // No mod_fail2ban, which bans a shared address. No mod_offline, as SPADE drops what it replays.
    modules: {
      mod_disco: {},
      mod_ping: { send_pings: true, timeout_action: "kill" },
      mod_register: { access: "agents", access_remove: "none", ip_access: "all" },
      mod_roster: {},
    },
  };
}

/** In a file of its own, because the server listens only once the accounts exist. */
const LISTENER = {
  listen: [{ port: XMPP_PORT, ip: "0.0.0.0", module: "ejabberd_c2s", starttls_required: true, access: "agents" }],
};

const QUOTED = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN" } as const;

export function xmppFiles(settings: Settings): Files {
  return {
    ...XMPP_SCRIPTS,
    "ejabberd.yml": toYaml(ejabberdConfig(settings), QUOTED),
    "listen.yml": toYaml(LISTENER, QUOTED),
    nodes: nodeNames(settings)
      .map((name) => `${name}\n`)
      .join(""),
  };
}

/** A server calls no API, and runs as its image's user. */
function serverPod(user: number): Omit<Pod, "containers"> {
  const securityContext = { ...RESTRICTED_POD, runAsUser: user, runAsGroup: user, fsGroup: user };
  return { automountServiceAccountToken: false, enableServiceLinks: false, securityContext };
}

export function ejabberdWorkload(scope: Scope, settings: Settings, annotations: Workload["annotations"]): Workload {
  const domain = serviceHost(XMPP, settings);
  const volumeMounts = [
    { name: "files", mountPath: SCRIPTS_FOLDER, readOnly: true },
    { name: "run", mountPath: RUN_FOLDER },
  ];
  const listens = { tcpSocket: { port: "xmpp-client" }, timeoutSeconds: 5 };
  const certificate = {
    name: "certificate",
    // ejabberd's image has no openssl, and the key that it ships is the same for everyone.
    ...scope.image("clusterAgent"),
    command: ["python3", `${SCRIPTS_FOLDER}/certificate.py`, domain, CERTIFICATE],
    resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { memory: "128Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts,
  };
  const server = {
    name: "ejabberd",
    ...scope.image("ejabberd"),
    command: ["sh", `${SCRIPTS_FOLDER}/ejabberd.sh`],
    env: [
      { name: "XMPP_DOMAIN", value: domain },
      { name: "CLUSTER_NAME", value: clusterNameOf(settings) },
      secretEnv("CLUSTER_PASSWORD", XMPP, CLUSTER_PASSWORD_KEY),
      secretEnv("NODE_PASSWORD", XMPP, NODE_PASSWORD_KEY),
      { name: "DATA_FOLDER", value: DATA_FOLDER },
      { name: "HOME", value: RUN_FOLDER },
      { name: "EJABBERD_CONFIG_PATH", value: `${RUN_FOLDER}/ejabberd.yml` },
      { name: "EJABBERDCTL_CONFIG_PATH", value: "/dev/null" },
      // The database is tied to this name, so it must not follow the pod's.
      { name: "ERLANG_NODE_ARG", value: "ejabberd@localhost" },
      // Erlang's remote shell stays on loopback, and its memory does not grow with the node's cores.
      { name: "ERL_EPMD_ADDRESS", value: "127.0.0.1" },
      { name: "ERL_FLAGS", value: "-kernel inet_dist_use_interface {127,0,0,1} +S 2:2" },
    ],
    ports: [{ name: "xmpp-client", containerPort: XMPP_PORT }],
    startupProbe: { ...listens, periodSeconds: 3, failureThreshold: 100 },
    readinessProbe: listens,
    livenessProbe: { ...listens, failureThreshold: 6 },
    resources: { requests: { cpu: "100m", memory: "192Mi" }, limits: { memory: "512Mi" } },
    securityContext: { ...RESTRICTED_CONTAINER, capabilities: { drop: ["ALL"], add: [EJABBERD_CAPABILITY.name] } },
    volumeMounts: [...volumeMounts, { name: "data", mountPath: DATA_FOLDER }],
  };
  const data = settings.ejabberd?.storage === false ? { emptyDir: {} } : { persistentVolumeClaim: { claimName: XMPP } };
  return {
    name: XMPP,
    namespace: NAMESPACE,
    selector: { app: XMPP },
    annotations,
    options: [settings, settings.ejabberd],
    pod: {
      ...serverPod(EJABBERD_USER),
      initContainers: [certificate],
      containers: [server],
      volumes: [
        { name: "files", configMap: { name: XMPP } },
        { name: "run", emptyDir: { medium: "Memory" } },
        { name: "data", ...data },
      ],
    },
  };
}

export function redisWorkload(scope: Scope, settings: Settings, annotations: Workload["annotations"]): Workload {
  const answers = { exec: { command: ["redis-cli", "-e", "ping"] }, timeoutSeconds: 5 };
  const server = {
    name: "redis",
    ...scope.image("redis"),
    // It holds only when each agent last subscribed, so nothing is saved.
    command: ["redis-server", `/etc/redis/${REDIS_AUTH_FILE}`, "--save", "", "--appendonly", "no"],
    env: [secretEnv("REDISCLI_AUTH", REDIS, REDIS_PASSWORD_KEY)],
    ports: [{ name: "redis", containerPort: REDIS_PORT }],
    readinessProbe: answers,
    livenessProbe: { ...answers, failureThreshold: 6 },
    resources: { requests: { cpu: "25m", memory: "32Mi" }, limits: { memory: "128Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [{ name: "auth", mountPath: "/etc/redis", readOnly: true }],
  };
  const items = [{ key: REDIS_AUTH_FILE, path: REDIS_AUTH_FILE }];
  return {
    name: REDIS,
    namespace: NAMESPACE,
    selector: { app: REDIS },
    annotations,
    options: [settings, settings.redis],
    pod: {
      ...serverPod(REDIS_USER),
      containers: [server],
      volumes: [{ name: "auth", secret: { secretName: REDIS, items, defaultMode: 0o440 } }],
    },
  };
}
