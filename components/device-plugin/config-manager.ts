/** Upstream's config manager links the config that the node's label names, and signals the program when it changes. */
import {
  type Container,
  type ContainerImage,
  fieldEnv,
  type Mounted,
  mounted,
  type SecurityContext,
  variables,
} from "../common";
import type { Settings } from "./args";
import { objectName } from "./names";
import { UNPRIVILEGED } from "./programs";
import { CONFIG_LABEL, fallbacksOf } from "./usage";

const AVAILABLE = "/available-configs";
const SIGHUP = "1";

export const CONFIG_FILE = "/config/config.yaml";

export function configStorage(settings: Settings): Mounted[] {
  const name = settings.existingConfigMap ?? objectName(settings, "configs");
  return [
    mounted({ name: "available-configs", configMap: { name } }, AVAILABLE),
    mounted({ name: "config", emptyDir: {} }, "/config"),
  ];
}

/**
 * To signal the program, the sidecar needs the same user and the same AppArmor and SELinux settings, but no
 * capability. So it copies those from the program, and nothing else.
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
