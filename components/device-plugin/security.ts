/** The user and the privileges that each program needs, against those that the settings give it. */
import {
  error,
  groupBy,
  mergedOptions,
  mergeOptions,
  type Path,
  type Problem,
  type Problems,
  type SecurityContext,
  type WorkloadOptions,
} from "../common";
import type { Daemon, Settings } from "./args";
import { PROGRAMS } from "./names";
import { PROGRAM_OF } from "./programs";
import { daemonsOf, type Usage, usageOf } from "./usage";

const ROOT = { runAsUser: 0, runAsNonRoot: false } as const;

const WHY_ROOT = {
  plugin: "makes its socket in the kubelet's folder, which only root may do",
  gfd: "runs as root, and the kubelet would not start it",
  mps: "sets the GPUs' compute mode, which only root may do",
};

/** Feature discovery can do with another user, unless it writes to the node's disk. It then finds no vGPU. */
function mayLeaveRoot({ featureFile }: Usage, daemon: Daemon): boolean {
  return daemon === "gfd" && !featureFile;
}

function ownOptions(settings: Settings, daemon: Daemon): WorkloadOptions {
  return mergeOptions(settings, settings[daemon] || undefined);
}

/**
 * What each container of a pod states, so that the pod's own context cannot take root away. Nothing where the image's
 * user, root, holds anyway: a change would restart the MPS daemon under its clients.
 */
export function identityFor(
  settings: Settings,
  workloadDefaults: WorkloadOptions,
  usage: Usage,
  daemon: Daemon,
): SecurityContext {
  const own = ownOptions(settings, daemon).podSecurityContext;
  const { runAsUser, runAsNonRoot } = { ...workloadDefaults.podSecurityContext, ...own };
  return (runAsUser || runAsNonRoot) && !(own?.runAsUser && mayLeaveRoot(usage, daemon)) ? ROOT : {};
}

/** One DaemonSet's options, by level. */
interface Subject {
  readonly settings: Settings;
  readonly workloadDefaults: WorkloadOptions;
  readonly usage: Usage;
  readonly daemon: Daemon;
  /** The main container's security context, as all levels together give it. */
  readonly given: SecurityContext;
}

/** Refuses the key at the most specific level that has it, since that one holds. */
function refuse({ settings, workloadDefaults, daemon }: Subject, key: Path, need: string, remedy: string): Problem {
  const path = mergedOptions({ ...settings, workloadDefaults }, [[], [daemon]]).locate(...key);
  const fix =
    path[0] === "workloadDefaults"
      ? `To keep this default for other workloads, ${remedy}.`
      : `Remove this key, or ${remedy}.`;
  return error("cannot-start", path, `The program ${PROGRAMS[daemon]} ${need}.`, fix);
}

function* checkUser(subject: Subject): Problems {
  const { settings, usage, daemon, given } = subject;
  const pod = ownOptions(settings, daemon).podSecurityContext;
  if (mayLeaveRoot(usage, daemon) && (given.runAsUser ?? pod?.runAsUser)) return;
  const need =
    daemon === "gfd" && usage.featureFile ? "writes to a folder on the node that is root's" : WHY_ROOT[daemon];
  for (const key of ["runAsUser", "runAsNonRoot"] as const) {
    const remedy = `set ${key}: ${ROOT[key]} in the device plugin's own securityContext`;
    if (given[key]) yield refuse(subject, ["securityContext", key], need, remedy);
    // A container's identity overrules the cluster's default, but must not overrule what was written for this pod.
    else if (given[key] === undefined && pod?.[key]) yield refuse(subject, ["podSecurityContext", key], need, remedy);
  }
}

function namesAdmin(capabilities: readonly string[] = []): boolean {
  return capabilities.some((name) => /^(CAP_)?SYS_ADMIN$/i.test(name));
}

function* checkPrivileges(subject: Subject): Problems {
  const { settings, usage, daemon, given } = subject;
  const own = PROGRAM_OF[daemon](settings, usage, given).securityContext;
  const at = (...key: string[]): Path => ["securityContext", ...key];
  const where = `in the device plugin's ${daemon}.securityContext`;
  if (given.privileged ?? own.privileged) {
    const need = "is privileged, so Kubernetes refuses allowPrivilegeEscalation: false";
    if (given.allowPrivilegeEscalation === false)
      yield refuse(subject, at("allowPrivilegeEscalation"), need, `set it to true ${where}`);
    return;
  }
  // What an existingConfigMap needs is only assumed here. The preflight checks its configs.
  if (daemon !== "mps" && !usageOf({ ...settings, existingConfigMap: undefined }).mig) return;
  const need = `needs SYS_ADMIN to ${daemon === "mps" ? "set the GPUs' compute mode" : "read MIG partitions"}, and would not start`;
  const { add = [], drop } = { ...own.capabilities, ...given.capabilities };
  if (namesAdmin(drop)) yield refuse(subject, at("capabilities", "drop"), need, `give a list without it ${where}`);
  else if (namesAdmin(add) || add.includes("ALL")) return;
  else if (own.privileged) yield refuse(subject, at("privileged"), need, `set it to true ${where}`);
  else yield refuse(subject, at("capabilities", "add"), need, `give a list with it ${where}`);
}

/** A path starts at the component's arguments, which hold `workloadDefaults`. */
export function checkSecurity(settings: Settings, workloadDefaults: WorkloadOptions, usage: Usage): Problem[] {
  const problems = daemonsOf(settings, usage).flatMap((daemon) => {
    const given = { ...mergeOptions(workloadDefaults, ownOptions(settings, daemon)).securityContext };
    const subject = { settings, workloadDefaults, usage, daemon, given };
    return [...checkUser(subject), ...checkPrivileges(subject)];
  });
  // One key can stop several programs, and one remedy may mend them all.
  return Array.from(groupBy(problems, ({ path, fix }) => `${path.join()} ${fix}`).values(), ([first]) => first);
}
