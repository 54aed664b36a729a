/** What each of the three programs needs of its node. Volume names are the chart's, so a take-over renames nothing. */
import { posix } from "node:path";
import { type EnvVar, fieldEnv, type SecurityContext, type Volume, type VolumeMount } from "../common";
import type { Daemon, Settings } from "./args";
import { flagText, givenFlags } from "./flags";
import { FEATURES_FOLDER, mpsRootOf, type Usage } from "./usage";

export const PRIVILEGED: SecurityContext = { privileged: true };
export const UNPRIVILEGED: SecurityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };

/** A volume, and where the program's container sees it. */
export interface Storage {
  readonly volume: Volume;
  readonly mounts: readonly VolumeMount[];
}

export interface Program {
  readonly env: readonly EnvVar[];
  readonly storage: readonly Storage[];
  readonly securityContext: SecurityContext;
}

interface HostFolder {
  readonly path: string;
  readonly type?: "Directory" | "DirectoryOrCreate";
  readonly at?: readonly string[];
  readonly readOnly?: boolean;
}

function fromHost(name: string, { path, type, at = [path], readOnly }: HostFolder): Storage {
  return { volume: { name, hostPath: { path, type } }, mounts: at.map((mountPath) => ({ name, mountPath, readOnly })) };
}

export function variables(values: Readonly<Record<string, string | undefined>>): EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
}

function flagVariables(settings: Settings, usage: Usage, daemon: Daemon): EnvVar[] {
  return [
    ...givenFlags(settings)
      .filter(({ readers }) => readers.includes(daemon))
      .map(({ variable, value }) => ({ name: variable, value: flagText(value) })),
    ...variables({ NVIDIA_MIG_MONITOR_DEVICES: usage.mig ? "all" : undefined }),
  ];
}

/** Has the NVIDIA runtime give the container the driver's libraries and every GPU. */
const ALL_GPUS = variables({ NVIDIA_VISIBLE_DEVICES: "all", NVIDIA_DRIVER_CAPABILITIES: "compute,utility" });

function mpsStorage(settings: Settings): Storage[] {
  const root = mpsRootOf(settings);
  return [
    fromHost("mps-root", { path: root, type: "DirectoryOrCreate", at: ["/mps"] }),
    fromHost("mps-shm", { path: posix.join(root, "shm"), at: ["/dev/shm"] }),
  ];
}

/** The NVIDIA runtime grants MIG monitoring, and devices named in a variable beside `volume-mounts`, only with SYS_ADMIN. */
function leastPrivilege({ mig, volumeMounts }: Usage): SecurityContext {
  return mig || volumeMounts ? { capabilities: { add: ["SYS_ADMIN"] } } : UNPRIVILEGED;
}

function plugin(settings: Settings, usage: Usage): Program {
  const { driverRoot: driver, mps, cdi, deviceSpecs } = usage;
  return {
    env: [
      ...variables({ MPS_ROOT: mps ? mpsRootOf(settings) : undefined }),
      ...flagVariables(settings, usage, "plugin"),
      ...ALL_GPUS,
    ],
    storage: [
      fromHost("kubelet-device-plugins-dir", { path: "/var/lib/kubelet/device-plugins", type: "Directory" }),
      ...(driver
        ? [fromHost("driver-root", { path: driver.hostPath, type: "Directory", at: driver.mountPaths, readOnly: true })]
        : []),
      ...(mps ? mpsStorage(settings) : []),
      ...(cdi ? [fromHost("cdi-root", { path: "/var/run/cdi", type: "DirectoryOrCreate" })] : []),
    ],
    securityContext: deviceSpecs ? PRIVILEGED : leastPrivilege(usage),
  };
}

function gfd(settings: Settings, usage: Usage, user: SecurityContext): Program {
  return {
    env: [
      fieldEnv("NODE_NAME", "spec.nodeName"),
      fieldEnv("NAMESPACE", "metadata.namespace"),
      fieldEnv("POD_NAME", "metadata.name"),
      ...flagVariables(settings, usage, "gfd"),
    ],
    storage: [
      ...(usage.featureFile ? [fromHost("output-dir", { path: FEATURES_FOLDER, type: "DirectoryOrCreate" })] : []),
      fromHost("host-sys", { path: "/sys", type: "Directory", readOnly: true }),
    ],
    // It reads each card's whole PCI configuration, of which an unprivileged process gets the start alone.
    securityContext: user.privileged === false ? leastPrivilege(usage) : PRIVILEGED,
  };
}

function mps(settings: Settings, usage: Usage): Program {
  return {
    env: [fieldEnv("NODE_NAME", "spec.nodeName"), ...flagVariables(settings, usage, "mps"), ...ALL_GPUS],
    storage: mpsStorage(settings),
    securityContext: PRIVILEGED,
  };
}

/** `user` is the security context that will be merged over the program's. */
export function programOf(settings: Settings, usage: Usage, daemon: Daemon, user: SecurityContext): Program {
  return { plugin, gfd, mps }[daemon](settings, usage, user);
}
