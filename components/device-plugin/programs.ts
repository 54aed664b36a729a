/** What each of the three programs needs of its node. Volume names are the chart's, so a take-over renames nothing. */
import { posix } from "node:path";
import { type EnvVar, fieldEnv, fromHost, type Mounted, type SecurityContext, variables } from "../common";
import type { Daemon, Settings } from "./args";
import { flagText, givenFlags } from "./flags";
import { FEATURES_FOLDER, mpsRootOf, type Usage } from "./usage";

export const PRIVILEGED: SecurityContext = { privileged: true };
export const UNPRIVILEGED: SecurityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };

export interface Program {
  readonly env: readonly EnvVar[];
  readonly storage: readonly Mounted[];
  readonly securityContext: SecurityContext;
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

function mpsStorage(settings: Settings): Mounted[] {
  const root = mpsRootOf(settings);
  return [
    fromHost("mps-root", { path: root, type: "DirectoryOrCreate", at: "/mps" }),
    fromHost("mps-shm", { path: posix.join(root, "shm"), at: "/dev/shm" }),
  ];
}

/** The NVIDIA runtime needs SYS_ADMIN to allow MIG monitoring, or NVIDIA_VISIBLE_DEVICES beside `volume-mounts`. */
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
    // It reads each card's whole PCI configuration, and an unprivileged process can read only the start of that.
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

/** The third argument is the user's security context, which will be merged over the program's. */
export const PROGRAM_OF = { plugin, gfd, mps };
