/**
 * What Kilo's containers need. Each states its own user, so no `podSecurityContext` can stop one. A `securityContext`
 * reaches `kg` alone.
 */
import { error, mergedOptions, type Problem, type Problems } from "../common";
import type { KiloSettings } from "./args";
import { warning } from "./warnings";

export const PRIVILEGED = { privileged: true, runAsUser: 0, runAsNonRoot: false } as const;

const NEEDS_ROOT = "kg changes the node's routes and firewall, for which it needs root.";

/** RuntimeClasses are named freely. These are the usual names of those that give a pod a kernel of its own. */
const SANDBOXED = /gvisor|runsc|kata/;

export function* checkSecurity(settings: KiloSettings): Problems {
  const { options, locate } = mergedOptions(settings, [[]]);
  const { securityContext = {}, runtimeClassName } = options;
  const { runAsUser, runAsNonRoot, readOnlyRootFilesystem, privileged, allowPrivilegeEscalation } = securityContext;
  const refuse = (key: string, needed: unknown, cause: string, otherwise = ""): Problem => {
    const fix = `Set ${key}: ${needed} in Kilo's own securityContext${otherwise}.`;
    return error("cannot-start", locate("securityContext", key), cause, fix);
  };
  if (runAsUser) yield refuse("runAsUser", 0, NEEDS_ROOT);
  if (runAsNonRoot) yield refuse("runAsNonRoot", false, NEEDS_ROOT);
  if (readOnlyRootFilesystem)
    yield refuse(
      "readOnlyRootFilesystem",
      false,
      "kg needs a writable file system: iptables in its image sets itself up at first use.",
    );
  const administers = securityContext.capabilities?.add?.some((name) => /^(CAP_)?NET_ADMIN$|^ALL$/i.test(name));
  if (privileged === false && !administers) {
    const cause = "kg stops at once if it may not change the node's network.";
    yield refuse("privileged", true, cause, ", or add NET_ADMIN to its capabilities");
  }
  if (allowPrivilegeEscalation === false && !(privileged === false && administers)) {
    const cause = "kg is privileged, so Kubernetes refuses allowPrivilegeEscalation: false.";
    yield refuse("allowPrivilegeEscalation", true, cause);
  }
  if (runtimeClassName && SANDBOXED.test(runtimeClassName)) {
    const cause = `If ${runtimeClassName} gives each pod a kernel of its own, kg cannot change the node's network.`;
    const fix = "Set this key on the other components alone.";
    yield warning("kilo-sandboxed-runtime", locate("runtimeClassName"), cause, fix);
  }
}
