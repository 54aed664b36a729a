/** Workload options that the API server would accept, but with which no pod would be admitted or work. */
import {
  error,
  type MergedOptions,
  mergedOptions,
  type Path,
  type Problem,
  type SecurityContext,
  uniqueBy,
  valueAt,
  type WorkloadOptions,
} from "../common";
import { LEVELS, type Level, podSecurityOf, type Settings } from "./args";
import { checkStart } from "./check-start";
import { AGENT_KEYS, NAMESPACE } from "./names";

const EXTERNAL_XMPP = "Remove it. For your own server, set externalXmpp.";
const EXTERNAL_REDIS = "Remove it. For your own server, set externalRedis.";

/** Variables that a user's value would break, each with the fix. */
const RESERVED_ENV: ReadonlyMap<string, string> = new Map([
  ["NODE_NAME", "Remove it."],
  ["CONFIG_PATH", "Remove it, and set config."],
  ["DESCRIPTION_PATH", "Remove it, and give each node a description."],
  ["CLUSTER_NAME", "Remove it, and set clusterName."],
  ["LOG_LEVEL", "Remove it, and set logLevel."],
  ["EJABBERD_DOMAIN", EXTERNAL_XMPP],
  ["NODE_PASSWORD", EXTERNAL_XMPP],
  ["REDIS_HOST", EXTERNAL_REDIS],
  ["REDIS_PORT", EXTERNAL_REDIS],
  ["REDIS_DB_NUMBER", EXTERNAL_REDIS],
  ["REDIS_PASSWORD", EXTERNAL_REDIS],
  ["MLSYSOPS_NAMESPACE", "Remove it: the cluster agent crashes on any value."],
  ["TELEMETRY_ENDPOINT", "Remove it: the agents overwrite it."],
]);

const BASELINE_CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT".split(
    " ",
  );
const BASELINE_SELINUX_TYPES = ["", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"];

/** An option, and the strictest Pod Security level that admits it. */
interface Demand {
  readonly path: Path;
  readonly level: Level;
}

function demandsOf(key: string, security: SecurityContext = {}): Demand[] {
  const { add = [], drop = ["ALL"] } = security.capabilities ?? {};
  const { user, role, type = "" } = security.seLinuxOptions ?? {};
  const rules: [keyof SecurityContext, Level, boolean | undefined][] = [
    ["privileged", "privileged", security.privileged],
    ["capabilities", "privileged", add.some((name) => !BASELINE_CAPABILITIES.includes(name))],
    ["seccompProfile", "privileged", security.seccompProfile?.type === "Unconfined"],
    ["appArmorProfile", "privileged", security.appArmorProfile?.type === "Unconfined"],
    ["seLinuxOptions", "privileged", Boolean(user || role) || !BASELINE_SELINUX_TYPES.includes(type)],
    ["capabilities", "baseline", add.some((name) => name !== "NET_BIND_SERVICE") || !drop.includes("ALL")],
    ["allowPrivilegeEscalation", "baseline", security.allowPrivilegeEscalation],
    ["runAsNonRoot", "baseline", security.runAsNonRoot === false],
    ["runAsUser", "baseline", security.runAsUser === 0],
  ];
  return rules.filter(([, , applies]) => applies).map(([field, level]) => ({ path: [key, field], level }));
}

function checkPodSecurity(settings: Settings, { options, locate }: MergedOptions): Problem[] {
  const demands: Demand[] = [
    ...(options.volumes?.some(({ hostPath }) => hostPath) ? [{ path: ["volumes"], level: "privileged" } as const] : []),
    ...demandsOf("securityContext", options.securityContext),
    ...demandsOf("podSecurityContext", options.podSecurityContext),
  ];
  const enforced = podSecurityOf(settings);
  return demands
    .filter(({ level }) => LEVELS.indexOf(level) > LEVELS.indexOf(enforced))
    .map(({ path, level }) =>
      error(
        "conflict",
        locate(...path),
        `The namespace ${NAMESPACE} enforces the Pod Security level "${enforced}", which refuses a pod with this.`,
        `Remove it, or set the agents' podSecurity to "${level}".`,
      ),
    );
}

function checkWorkload(settings: Settings, workload: string): Problem[] {
  const merged = mergedOptions(settings, [[], [workload]]);
  const refused = checkPodSecurity(settings, merged);
  return refused.length > 0 ? refused : checkStart(settings, workload, merged);
}

function checkEnv(settings: Settings, place: Path): Problem[] {
  const env = (valueAt(settings, [...place, "env"]) ?? []) as NonNullable<WorkloadOptions["env"]>;
  return env.flatMap(({ name }, index) => {
    const fix = RESERVED_ENV.get(name);
    const cause = `The agents cannot be given ${name} this way.`;
    return fix ? [error("conflict", [...place, "env", index], cause, fix)] : [];
  });
}

export function checkOptions(settings: Settings): Problem[] {
  const workloads = [
    ...AGENT_KEYS,
    ...(settings.externalXmpp ? [] : ["ejabberd"]),
    ...(settings.externalRedis ? [] : ["redis"]),
  ];
  const problems = [
    ...[["workloadDefaults"], [], ...AGENT_KEYS.map((key) => [key])].flatMap((place) => checkEnv(settings, place)),
    ...workloads.flatMap((workload) => checkWorkload(settings, workload)),
  ];
  // Keeps only the first problem at each place, because its fix also covers the later ones.
  return uniqueBy(problems.toReversed(), ({ path }) => JSON.stringify(path)).reverse();
}
