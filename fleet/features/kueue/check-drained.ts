/**
 * Refuses a change that would start a running job a second time. Kueue does that when a spoke leaves a queue which the
 * hub keeps: it requeues the spoke's jobs, and no longer reaches the copies that run on. A queue that goes altogether
 * is safe, since it admits nothing more, and keeps its connections until its last job has ended.
 */
import { count, error, groupBy, type Path, type Problem } from "../../../components/common";
import { queuePlacementName, sharesOf, warning } from "../../../components/kueue";
import type { KubeClient } from "../../live/client";
import { clusterPath } from "../../model";
import { dispatches, routesIn, settingsOf, workerName } from "./members";
import { liveQueues, liveWorkers, type RunningJob, receivedJobs, sentJobs } from "./running-jobs";
import type { Cluster, FleetKueue, Stack } from "./schema";

const MOST_JOBS_LISTED = 10;

/** These have no `managedBy`, so only their queue's check keeps their pods from starting on the hub. */
const KINDS_HELD_BY_QUEUE = ["LeaderWorkerSet", "Pod", "StatefulSet"];

function leaves(stack: Stack, { queue, worker }: Pick<RunningJob, "queue" | "worker">): boolean {
  const spokes = routesIn(stack).get(queue)?.spokes;
  // A group's stack cannot see whether other groups still serve the queue.
  if (!spokes)
    return (
      stack.part?.group !== undefined &&
      stack.kueue?.mode !== "local" &&
      Object.hasOwn(stack.kueue?.queues ?? {}, queue)
    );
  return !spokes.includes(worker);
}

function entryFor({ clusters }: Stack, worker: string): Cluster | undefined {
  return clusters.find((cluster) => workerName(cluster) === worker);
}

function listed(jobs: readonly RunningJob[]): string {
  const lines = [...new Set(jobs.map(({ kind, name, queue }) => `${kind} ${name}, in queue ${queue}`))].sort();
  const more = lines.length > MOST_JOBS_LISTED ? [`and ${lines.length - MOST_JOBS_LISTED} more`] : [];
  return [...lines.slice(0, MOST_JOBS_LISTED), ...more].map((line) => `\n  ${line}`).join("");
}

function howToDrain(where: string): string {
  return `Take this change back, set ${where} to Hold and run pulumi up. Make the change again once these jobs have ended.`;
}

function placeOf(spoke: Cluster | undefined): Path {
  return spoke ? clusterPath(spoke, spoke.retire ? "retire" : "kueue") : ["clusters"];
}

/** One problem for each spoke. The hub and the spoke word it alike, so it is printed once. */
function refuseLeaving(stack: Stack, jobs: readonly RunningJob[]): Problem[] {
  return Array.from(
    groupBy(jobs, ({ worker }) => worker),
    ([worker, group]) => {
      const spoke = entryFor(stack, worker);
      const name = spoke?.name ?? worker;
      const cause = `Spoke ${name} would leave a queue in which it runs ${count(group.length, "job")}. The hub would start a second copy on another spoke while the first runs on:`;
      const fix = [
        howToDrain(`kueue.stopPolicy of ${name}`),
        "If they cannot wait, use HoldAndDrain, which stops them so that they start over on another spoke.",
        `If ${name} is gone for good, give its entry retire: dead.`,
      ];
      return error("would-lose", placeOf(spoke), cause + listed(group), fix.join("\n"));
    },
  );
}

/** The hub's queue stays, but loses its check, and with it every job that it has sent away. */
function reportCutOff(hub: Cluster, jobs: readonly RunningJob[]): Problem[] {
  const outcomes = [
    { isHeld: true, outcome: "start a second copy of these, which run on spokes" },
    { isHeld: false, outcome: "never learn that these have ended on their spokes" },
  ];
  return outcomes.flatMap(({ isHeld, outcome }) => {
    const group = jobs.filter(({ kind }) => KINDS_HELD_BY_QUEUE.includes(kind) === isHeld);
    if (group.length === 0) return [];
    const cause = `Cluster ${hub.name} would run a queue's jobs itself instead of dispatching them, and so ${outcome}:`;
    const finding = [
      clusterPath(hub, "kueue", "quotas"),
      cause + listed(group),
      howToDrain("the queue's stopPolicy"),
    ] as const;
    return isHeld ? error("would-lose", ...finding) : warning("kueue-jobs-cut-off", ...finding);
  });
}

/** `queues` are those from which the cluster dispatches today. */
async function askHub(
  stack: Stack,
  kueue: FleetKueue,
  hub: Cluster,
  client: KubeClient,
  queues: readonly string[],
): Promise<Problem[]> {
  const ownShares = sharesOf(kueue, settingsOf(hub).quotas);
  const cutOff = queues.filter((queue) => ownShares.some(({ name }) => name === queue));
  const kept = dispatches(kueue, hub) ? queues.filter((queue) => routesIn(stack).has(queue)) : [];
  const mayLoseSpoke = await Promise.all(
    kept.map(async (queue) => {
      const workers = await liveWorkers(client, kueue.mode === "ocm" ? queuePlacementName(queue) : queue);
      return workers?.some((worker) => leaves(stack, { queue, worker })) ?? true;
    }),
  );
  if (cutOff.length === 0 && !mayLoseSpoke.includes(true)) return [];
  const dead = stack.clusters.filter(({ retire }) => retire === "dead").map(workerName);
  const jobs = (await sentJobs(client)).filter(({ worker }) => !dead.includes(worker));
  const leaving = jobs.filter((job) => kept.includes(job.queue) && leaves(stack, job));
  const lost = jobs.filter(({ queue }) => cutOff.includes(queue));
  return [...refuseLeaving(stack, leaving), ...reportCutOff(hub, lost)];
}

/** `queues` are those whose jobs the cluster runs today. */
async function askSpoke(
  stack: Stack,
  spoke: Cluster,
  client: KubeClient,
  queues: readonly string[],
): Promise<Problem[]> {
  const worker = workerName(spoke);
  const left = queues.filter((queue) => leaves(stack, { queue, worker }));
  const jobs = left.length === 0 ? [] : await receivedJobs(client, worker);
  const leaving = jobs.filter(({ queue }) => left.includes(queue));
  return refuseLeaving(stack, leaving);
}

/** Reads both the hub and the spoke, since either may be offline. The deployed queues say which one this is. */
export async function checkDrained(stack: Stack, cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  const { kueue } = stack;
  if (!kueue) return [];
  const queues = await liveQueues(client, stack);
  const named = (dispatching: boolean): string[] =>
    queues.filter((queue) => queue.dispatches === dispatching).map(({ name }) => name);
  const problems = await Promise.all([
    askHub(stack, kueue, cluster, client, named(true)),
    askSpoke(stack, cluster, client, named(false)),
  ]);
  return problems.flat();
}
