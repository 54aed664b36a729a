/** Upstream's config manager links the config that the node's label names, and signals the program when it changes. */
import { type Container, type ContainerImage, fieldEnv, type SecurityContext } from "../common";
import type { Settings } from "./args";
import { objectName } from "./names";
import { type Storage, UNPRIVILEGED, variables } from "./programs";
import { CONFIG_LABEL, fallbacksOf } from "./usage";

const AVAILABLE = "/available-configs";
const SIGHUP = "1";

export const CONFIG_FILE = "/config/config.yaml";

export function configStorage(settings: Settings): Storage[] {
  const name = settings.existingConfigMap ?? objectName(settings, "configs");
  return [
    {
      volume: { name: "available-configs", configMap: { name } },
      mounts: [{ name: "available-configs", mountPath: AVAILABLE }],
    },
    { volume: { name: "config", emptyDir: {} }, mounts: [{ name: "config", mountPath: "/config" }] },
  ];
}

/**
 * A signal needs no capability, but it does need the program's user, and AppArmor and SELinux stop one that leaves
 * the sender's confinement. So the sidecar shares those with the program, and nothing else.
 */
function signalling({ privileged, runAsUser, appArmorProfile, seLinuxOptions }: SecurityContext): SecurityContext {
  return { ...(privileged ? { privileged } : UNPRIVILEGED), runAsUser, appArmorProfile, seLinuxOptions };
}

export function configManagers(
  settings: Settings,
  image: ContainerImage,
  program: { readonly command: string; readonly securityContext: SecurityContext },
): { init: Container; sidecar: Container } {
  const manager = (role: "init" | "sidecar", securityContext: SecurityContext): Container => {
    const watches = role === "sidecar";
    return {
      name: `${program.command}-${role}`,
      ...image,
      command: ["config-manager"],
      env: [
        fieldEnv("NODE_NAME", "spec.nodeName"),
        ...variables({
          ONESHOT: String(!watches),
          NODE_LABEL: CONFIG_LABEL,
          CONFIG_FILE_SRCDIR: AVAILABLE,
          CONFIG_FILE_DST: CONFIG_FILE,
          DEFAULT_CONFIG: settings.defaultConfig,
          FALLBACK_STRATEGIES: fallbacksOf(settings).join(","),
          SEND_SIGNAL: String(watches),
          SIGNAL: watches ? SIGHUP : undefined,
          // Matched against the program's first word exactly.
          PROCESS_TO_SIGNAL: watches ? program.command : undefined,
        }),
      ],
      volumeMounts: configStorage(settings).flatMap(({ mounts }) => mounts),
      resources: settings.configManager?.resources,
      securityContext,
    };
  };
  return { init: manager("init", UNPRIVILEGED), sidecar: manager("sidecar", signalling(program.securityContext)) };
}
