import { type Container, fieldEnv, fromHost, type Mounted, mounted, type Pod, type Scope } from "../common";
import type { KiloSettings } from "./args";
import { CNI_CONFIG_MOUNT, cniInstaller, cniVolumes } from "./cni";
import { kgFlags } from "./flags";
import { GATEWAY_NAME, NAME } from "./flavours";
import { kubeconfigParts } from "./kubeconfig";
import { PRIVILEGED } from "./security";

interface PodRole {
  readonly gateway: boolean;
  readonly userspace: boolean;
}

const KEY_DIR = "/var/lib/kilo";
const SOCKETS = fromHost("wireguard", { path: "/var/run/wireguard", type: "DirectoryOrCreate" });

/** The gateway's key is read-only and never on the node's disk. Any other node makes and keeps its own. */
function keyDir({ gateway }: PodRole): Mounted {
  if (!gateway) return fromHost("kilo-dir", { path: KEY_DIR, type: "DirectoryOrCreate" });
  const secret = { secretName: GATEWAY_NAME, items: [{ key: "key", path: "key" }], defaultMode: 0o400 };
  return mounted({ name: "kilo-dir", secret }, KEY_DIR, true);
}

/**
 * `kg` exits if the sidecar has not made the interface yet, and looks it up only once. So it waits for the interface,
 * and is restarted when a restarted sidecar has made a new one.
 */
function followingSidecar({ interface: name }: KiloSettings): Pick<Container, "command" | "livenessProbe"> {
  const [index, seen] = [`/sys/class/net/${name}/ifindex`, "/run/kg.ifindex"];
  const start = `until cat ${index} >${seen} 2>/dev/null; do sleep 1; done; exec /opt/bin/kg "$@"`;
  return {
    command: ["/bin/sh", "-c", start, "kg"],
    livenessProbe: { exec: { command: ["grep", "-qxFf", seen, index] }, periodSeconds: 10, timeoutSeconds: 5 },
  };
}

/** `/health` always answers 200. The metrics say whether `kg` has a mesh, and whether the gateway leads it. */
function probes({ metrics }: KiloSettings, { gateway }: PodRole): Pick<Container, "livenessProbe" | "readinessProbe"> {
  const host = metrics.loopbackOnly ? "127.0.0.1" : undefined;
  const wanted = gateway ? "^kilo_leader 1" : "^kilo_nodes [1-9]";
  const check = `wget -Y off -qO- "http://${host ?? "$NODE_IP"}:${metrics.port}/metrics" | grep -q '${wanted}'`;
  return {
    livenessProbe: { httpGet: { host, path: "/health", port: "metrics" }, periodSeconds: 20, timeoutSeconds: 5 },
    readinessProbe: { exec: { command: ["/bin/sh", "-c", check] }, periodSeconds: 10, timeoutSeconds: 5 },
  };
}

function sidecar(scope: Scope, settings: KiloSettings): Container {
  return {
    name: "wireguard",
    ...scope.image("wireguardGo"),
    command: ["wireguard-go"],
    args: ["--foreground", settings.interface],
    resources: { requests: { cpu: "10m", memory: "32Mi" } },
    securityContext: PRIVILEGED,
    volumeMounts: [...SOCKETS.mounts],
  };
}

export function kiloPod(scope: Scope, settings: KiloSettings, role: PodRole): Pod {
  const ownsNetwork = settings.cni === "kilo";
  const kubeconfig = kubeconfigParts(scope, settings);
  const files = [
    keyDir(role),
    ...kubeconfig.files,
    fromHost("lib-modules", { path: "/lib/modules", readOnly: true }),
    fromHost("xtables-lock", { path: "/run/xtables.lock", type: "FileOrCreate" }),
    ...(role.userspace ? [SOCKETS] : []),
  ];
  const kg: Container = {
    name: NAME,
    ...scope.image("kilo"),
    args: kgFlags(settings, role.userspace),
    env: [fieldEnv("NODE_NAME", "spec.nodeName"), fieldEnv("NODE_IP", "status.hostIP")],
    ports: [{ name: "metrics", containerPort: settings.metrics.port }],
    ...probes(settings, role),
    ...(role.userspace && followingSidecar(settings)),
    resources: { requests: { cpu: "10m", memory: "48Mi" } },
    securityContext: PRIVILEGED,
    volumeMounts: [...files.flatMap(({ mounts }) => mounts), ...(ownsNetwork ? [CNI_CONFIG_MOUNT] : [])],
  };
  return {
    serviceAccountName: NAME,
    hostNetwork: true,
    priorityClassName: "system-node-critical",
    nodeSelector: { "kubernetes.io/os": "linux" },
    tolerations: [
      { operator: "Exists", effect: "NoSchedule" },
      { operator: "Exists", effect: "NoExecute" },
    ],
    initContainers: [...kubeconfig.initContainers, ...(ownsNetwork ? [cniInstaller(scope)] : [])],
    containers: role.userspace ? [kg, sidecar(scope, settings)] : [kg],
    volumes: [
      ...files.map(({ volume }) => volume),
      ...kubeconfig.volumes,
      ...(ownsNetwork ? cniVolumes(settings) : []),
    ],
  };
}
