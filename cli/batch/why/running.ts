/** What became of a job's pods on the cluster that has admitted it. */
import { count, groupBy, valueAt } from "../../../components/common";
import type { Cluster } from "../../../fleet/features/kueue/schema";
import type { LiveObject } from "../../../fleet/live/client";
import { aimedAt, shellWord } from "../../../fleet/live/requirements";
import { conditionOf, reasonOf } from "../../status/health";
import { FORBIDDEN } from "../visit";
import type { Facts } from "./facts";
import { unpunctuated } from "./waiting";

const MOST_REASONS = 3;

export function logsLine(cluster: Cluster, { kind, metadata }: LiveObject, pods: readonly LiveObject[] = []): string[] {
  const source = kind === "Job" ? `job/${metadata.name}` : pods[0]?.metadata.name;
  const kubectl = aimedAt(cluster, `kubectl --context CONTEXT --namespace ${metadata.namespace}`);
  return source ? [`Logs: ${kubectl} logs ${shellWord(source)}`] : [];
}

/** Completes "2 pods ...". */
function obstacleOf(pod: LiveObject): string {
  if (valueAt(pod, ["spec", "nodeName"])) return `not started: ${reasonOf(pod)}`;
  const scheduler = valueAt(pod, ["spec", "schedulerName"]);
  const message = conditionOf(pod, "PodScheduled")?.message ?? `the scheduler ${scheduler} has not looked at it`;
  return `not scheduled: ${unpunctuated(message)}`;
}

/** The first line completes "Job a/b ...". */
export function describeRunning(cluster: Cluster, job: LiveObject, { pods, refusal }: Facts): string[] {
  const { name } = cluster;
  if (pods === FORBIDDEN)
    return [`is admitted on ${name}. You may not read its pods there.`, ...logsLine(cluster, job)];
  if (pods.length === 0)
    return [`is admitted on ${name}, but has no pod${refusal ? `: ${unpunctuated(refusal)}` : " yet"}.`];
  const pending = pods.filter((pod) => (valueAt(pod, ["status", "phase"]) ?? "Pending") === "Pending");
  const obstacles = Array.from(
    groupBy(pending, obstacleOf),
    ([obstacle, own]) => `${count(own.length, "pod")} ${own.length === 1 ? "is" : "are"} ${obstacle}.`,
  );
  const shown = obstacles.slice(0, MOST_REASONS);
  if (pending.length === pods.length) return [`is admitted on ${name}, but does not run yet.`, ...shown];
  return [`runs on ${name}.`, ...shown, ...logsLine(cluster, job, pods)];
}
