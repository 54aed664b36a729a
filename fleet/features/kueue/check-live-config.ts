/** Holds the queues against the configuration of a Kueue that somebody else has installed. */
import { error, isPlainObject, type Problem, type Problems, uniqueBy, valueAt } from "../../../components/common";
import {
  configurationIn,
  KUEUE_API,
  type Need,
  OFF_BY_DEFAULT,
  ORCHESTRATION,
  refusesOversize,
  resourceNamesOf,
  SECTIONS,
  sharesOf,
  warning,
} from "../../../components/kueue";
import { type KubeClient, withLabels } from "../../live/client";
import { aimedAt } from "../../live/requirements";
import { uncountedBy } from "./install/config";
import { installationOf } from "./install/levels";
import { capacities, capacityOf, dispatches, isWorker, needsOf, routesIn, workerName } from "./members";
import { isOurs } from "./running-jobs";
import type { Cluster, FleetKueue, Stack } from "./schema";

const MANAGER = { "control-plane": "controller-manager" };

interface Running {
  readonly config: unknown;
  /** Those that its configuration or its flags set. */
  readonly gates: Readonly<Record<string, unknown>>;
}

/** Kueue's chart sets gates by a flag, and Go reads each of these as true. */
export function gatesInFlags(args: readonly string[]): Record<string, boolean> {
  const lists = [...args.join(" ").matchAll(/--?feature-gates[= ](\S+)/g)].flatMap(([, list = ""]) => list.split(","));
  const pairs = lists.map((pair) => pair.split("="));
  return Object.fromEntries(pairs.map(([gate, value = ""]) => [gate, /^(1|t|true)$/i.test(value)]));
}

/** Nothing if the ConfigMap is missing, which is an unmet requirement. */
async function readRunning(
  client: KubeClient,
  { namespace, configMap: name }: FleetKueue,
): Promise<Running | undefined> {
  const [configMap, deployments] = await Promise.all([
    client.get({ apiVersion: "v1", kind: "ConfigMap", name, namespace }),
    client.list({ apiVersion: "apps/v1", kind: "Deployment", namespace }, withLabels(MANAGER)),
  ]);
  if (!configMap) return undefined;
  const config = configurationIn(configMap);
  const inConfig = valueAt(config, ["featureGates"]);
  const containers = deployments.flatMap(
    (each) => valueAt(each, ["spec", "template", "spec", "containers"]) as { args?: string[] }[],
  );
  const inFlags = gatesInFlags(containers.flatMap(({ args = [] }) => args));
  return { config, gates: { ...(isPlainObject(inConfig) && inConfig), ...inFlags } };
}

/** Completes "Kueue's configuration ...", and says what to write there. */
function lackOf({ config, gates }: Running, { section, gate }: Need): { lack: string; text: string } | undefined {
  // In the older format, the part can be there and switched off.
  if (section && (!valueAt(config, [section]) || valueAt(config, [section, "enable"]) === false))
    return { lack: `has no ${section}`, text: `${section}: ${JSON.stringify(SECTIONS[section])}` };
  if (gate === undefined || (gates[gate] ?? !OFF_BY_DEFAULT.includes(gate))) return undefined;
  return { lack: `has the gate ${gate} off`, text: `featureGates: { ${gate}: true }` };
}

/** Release 0.1.0 deployed a queue's weight whether or not Kueue heeded it, and such a stack must still pass. */
async function isWeightedAlready(stack: Stack, client: KubeClient, { path: [map, name, key] }: Need): Promise<boolean> {
  if (map !== "queues" || key !== "fairSharing") return false;
  const queue = await client.get({ apiVersion: KUEUE_API, kind: "ClusterQueue", name: String(name) });
  return queue !== undefined && isOurs(stack, queue) && valueAt(queue, ["spec", "fairSharing"]) !== undefined;
}

async function checkNeed(
  stack: Stack,
  kueue: FleetKueue,
  cluster: Cluster,
  client: KubeClient,
  running: Running,
  need: Need,
): Promise<Problem[]> {
  const { lack, text } = lackOf(running, need) ?? {};
  if (lack === undefined) return [];
  const kubectl = aimedAt(cluster, `kubectl --context CONTEXT --namespace ${kueue.namespace}`);
  const path = ["kueue", ...need.path];
  const cause = `On cluster ${cluster.name}, Kueue's configuration ${lack}, and ${need.user}.`;
  const fix = [
    `Put ${text} there, and restart Kueue. If a flag of its Deployment sets gates, change that instead.`,
    `${kubectl} edit configmap ${kueue.configMap}`,
    `${kubectl} rollout restart deployment --selector control-plane=controller-manager`,
  ].join("\n");
  if (need.gate === ORCHESTRATION) {
    const outcome = "Each spoke may then stop a job for the same waiting one. The gate came with Kueue 0.17.";
    return [warning("kueue-preemption-not-orchestrated", path, `${cause} ${outcome}`, fix)];
  }
  return (await isWeightedAlready(stack, client, need))
    ? [warning("kueue-weight-without-effect", path, cause, fix)]
    : [error("unmet-requirement", path, cause, fix)];
}

function* checkRewrites(stack: Stack, kueue: FleetKueue, cluster: Cluster, { config }: Running): Problems {
  const prefixes = uncountedBy(config);
  if (prefixes.length === 0) return;
  const spokes = dispatches(kueue, cluster)
    ? Object.values(capacities(kueue, stack.clusters, workerName))
    : [capacityOf(cluster)];
  const guarded = spokes
    .flatMap(({ quotas }) => sharesOf(kueue, quotas))
    .filter((share) => routesIn(stack).has(share.name) && refusesOversize(kueue, share));
  const uncounted = resourceNamesOf(guarded).filter((name) => prefixes.some((prefix) => name.startsWith(prefix)));
  if (uncounted.length === 0) return;
  const cause = `On cluster ${cluster.name}, Kueue does not count what a job asks of ${uncounted.join(", ")}. The hub does, and may refuse a Job that could run.`;
  yield warning("kueue-resources-rewritten", ["kueue"], cause, "Remove that quota, or set refuseOversizeJobs: false.");
}

export async function checkLiveConfig(stack: Stack, cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  const { kueue } = stack;
  if (!kueue || installationOf(stack, cluster) || !(dispatches(kueue, cluster) || isWorker(kueue, cluster))) return [];
  const running = await readRunning(client, kueue);
  if (!running) return [];
  // A group's stack does not see the spokes of other groups.
  const matters = ({ gate, path: [, queue] }: Need): boolean =>
    gate !== ORCHESTRATION ||
    stack.part?.group !== undefined ||
    (routesIn(stack).get(String(queue))?.spokes.length ?? 0) > 1;
  const needs = needsOf(stack, kueue, cluster).filter(matters);
  const problems = await Promise.all(needs.map((need) => checkNeed(stack, kueue, cluster, client, running, need)));
  // Many settings may have one need.
  const distinct = uniqueBy(problems.flat().reverse(), ({ code, fix }) => `${code} ${fix}`).reverse();
  return [...distinct, ...checkRewrites(stack, kueue, cluster, running)];
}
