/** Says in a few lines what has become of a job. In each list of lines, the first completes "Job a/b ...". */
import { count, UserError } from "../../../components/common";
import { localQueuesOf, PRIORITY_LABEL, QUEUE_LABEL } from "../../../components/kueue";
import { dispatches, routesIn, workerName } from "../../../fleet/features/kueue/members";
import type { Cluster } from "../../../fleet/features/kueue/schema";
import type { LiveObject } from "../../../fleet/live/client";
import { conditionOf } from "../../status/health";
import { type Batch, FORBIDDEN, known, type Readable, type Visit } from "../visit";
import { type Address, type Facts, findJob, isTrue, readDisconnection, readFacts, type Workload } from "./facts";
import { describeRunning, logsLine } from "./running";
import { checkReason, queueReason, type Reason, unpunctuated, waitingReason } from "./waiting";

/** A job on the cluster to which it was submitted. */
interface Case {
  readonly batch: Batch;
  readonly address: Address;
  readonly home: Cluster;
  readonly job: LiveObject;
  readonly facts: Facts;
}

type OnSpoke = Visit<Facts> & { readonly disconnection: Readable<string | undefined> };

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

async function askSpoke({ batch, address, home }: Case, spoke: Cluster, workload: Workload): Promise<OnSpoke> {
  const [link, visit] = await Promise.all([
    batch.visit(home, (hub) => readDisconnection(hub, workerName(spoke))),
    batch.visit(spoke, async (client) =>
      readFacts(client, address, await findJob(client, batch.kueue, address), workload),
    ),
  ]);
  return { ...visit, disconnection: "answer" in link ? link.answer : FORBIDDEN };
}

function reasonOnSpoke(spoke: OnSpoke, { spec }: Workload): Reason {
  const disconnection = known(spoke.disconnection);
  if (disconnection) return { text: `it is disconnected from the hub: ${unpunctuated(disconnection)}` };
  if ("fault" in spoke) return { text: `it could not be asked: ${spoke.fault}` };
  const { workload } = spoke.answer;
  if (workload === FORBIDDEN) return { text: "you may not read Workloads there" };
  if (workload) return waitingReason(spoke.answer, workload);
  const doubt = spoke.disconnection === FORBIDDEN ? ". It may be disconnected, which you have no right to see" : "";
  return queueReason(spoke.answer, spec?.queueName ?? "") ?? { text: `the hub has not offered it there${doubt}` };
}

async function waitsForSpokes(own: Case, workload: Workload, spokes: readonly Cluster[]): Promise<string[]> {
  const { facts, home } = own;
  const onHub = isTrue(workload, "QuotaReserved") ? checkReason(facts, workload) : waitingReason(facts, workload);
  const reasons = (await Promise.all(spokes.map((spoke) => askSpoke(own, spoke, workload))))
    // Until the hub lets a job through, only a spoke's connection matters.
    .filter((spoke) => isTrue(workload, "QuotaReserved") || known(spoke.disconnection))
    .map((spoke) => ({ ...reasonOnSpoke(spoke, workload), cluster: spoke.cluster }));
  const isTooLarge = onHub?.isTooLarge || (reasons.length > 0 && reasons.every((each) => each.isTooLarge));
  const all = [...(onHub && !onHub.isTooLarge ? [{ ...onHub, cluster: home }] : []), ...reasons];
  const lines = all.map(({ cluster, text }) => `${cluster.name}: ${text}.`);
  if (!isTooLarge) return [`waits in queue ${workload.spec?.queueName}.`, ...lines];
  const beyondAll = onHub?.isTooLarge ? [`${home.name}: ${onHub.text}.`] : [];
  return [
    "is larger than any one spoke, so it will never run.",
    ...beyondAll,
    ...lines,
    "Make it smaller, or split it into several jobs.",
  ];
}

async function runsOnSpoke(own: Case, workload: Workload, spoke: Cluster): Promise<string[]> {
  const seen = await askSpoke(own, spoke, workload);
  const disconnection = known(seen.disconnection);
  const cutOff = disconnection ? [`${spoke.name} is disconnected from the hub: ${unpunctuated(disconnection)}.`] : [];
  if ("fault" in seen)
    return [
      `is admitted on ${spoke.name}, which could not be asked: ${seen.fault}.`,
      ...cutOff,
      ...logsLine(spoke, own.job),
    ];
  const pods = seen.answer.job === FORBIDDEN ? FORBIDDEN : seen.answer.pods;
  return [...describeRunning(spoke, own.job, { ...seen.answer, pods }), ...cutOff];
}

function withoutWorkload({ batch, home, job, facts }: Case): string[] {
  const { [QUEUE_LABEL]: queue, [PRIORITY_LABEL]: priority } = job.metadata.labels ?? {};
  if (queue === undefined)
    return [
      `names no queue, so Kueue leaves it alone, and it stays on ${home.name}.`,
      ...describeRunning(home, job, facts).slice(1),
    ];
  const classes = Object.keys(batch.kueue.priorityClasses).sort();
  const isUnknown = facts.priorityClass === FORBIDDEN ? !classes.includes(priority ?? "") : !facts.priorityClass;
  if (priority !== undefined && isUnknown)
    return [
      `is not queued, because its priority class ${priority} is unknown.`,
      ...(classes.length > 0 ? [`The fleet has: ${classes.join(", ")}.`] : []),
    ];
  return [`is not queued: Kueue has made no Workload for it. Check that Kueue runs on ${home.name}.`];
}

function unknownQueue({ batch, address }: Case, name: string | undefined): string[] {
  const names = localQueuesOf(batch.kueue)
    .filter(({ namespace }) => namespace === address.namespace)
    .map((each) => each.name);
  const choices =
    names.length > 0 ? `The fleet has these there: ${names.join(", ")}.` : "The fleet has no queue there.";
  return [`waits, because its queue ${name} is unknown in the namespace ${address.namespace}.`, choices];
}

function ended({ home, job, facts }: Case, workload: Workload, spoke: Cluster | undefined): string[] {
  const { reason, message } = conditionOf(workload, "Finished") ?? {};
  const outcome = reason === "Succeeded" ? "has succeeded" : "has failed";
  return [
    `${outcome} on ${spoke?.name ?? workload.status?.clusterName ?? home.name}.`,
    ...(reason !== "Succeeded" && message ? [sentence(unpunctuated(message))] : []),
    ...(workload.status?.clusterName
      ? ["The hub removes a job's pods from the spoke when it ends, and their logs with them."]
      : logsLine(home, job, known(facts.pods))),
  ];
}

function deactivated(workload: Workload): string[] {
  const rejected = workload.status?.admissionChecks?.find(({ state }) => state === "Rejected");
  const message = conditionOf(workload, "Evicted")?.message ?? rejected?.message;
  return ["is deactivated, and Kueue will not try it again.", ...(message ? [sentence(unpunctuated(message))] : [])];
}

async function describeQueued(own: Case, workload: Workload): Promise<string[]> {
  const { batch, home, job, facts } = own;
  const { spec, status } = workload;
  const spokeNamed = (worker: string | undefined): Cluster | undefined =>
    batch.clusters.find((each) => each !== home && workerName(each) === worker);
  const spoke = spokeNamed(status?.clusterName);
  if (isTrue(workload, "Finished")) return ended(own, workload, spoke);
  if (spec?.active === false) return deactivated(workload);
  if (isTrue(workload, "Admitted")) {
    if (spoke) return runsOnSpoke(own, workload, spoke);
    return status?.clusterName
      ? [`is admitted on ${status.clusterName}, which is no spoke of this stack.`]
      : describeRunning(home, job, facts);
  }
  if (facts.localQueue === undefined) return unknownQueue(own, spec?.queueName);
  const route = dispatches(batch.kueue, home)
    ? routesIn(batch.stack).get(known(facts.localQueue)?.spec?.clusterQueue ?? "")
    : undefined;
  if (route)
    return waitsForSpokes(
      own,
      workload,
      route.spokes.flatMap((worker) => spokeNamed(worker) ?? []),
    );
  const { text, isTooLarge } = waitingReason(facts, workload);
  return [`${isTooLarge ? "will never run" : "waits"} in queue ${spec?.queueName} on ${home.name}.`, sentence(text)];
}

async function describe(own: Case): Promise<string[]> {
  const { workload } = own.facts;
  if (workload === FORBIDDEN)
    return [`is on ${own.home.name}, where you may not read Workloads. They say why a job waits.`];
  if (!workload) return withoutWorkload(own);
  const stops = (workload.status?.schedulingStats?.evictions ?? []).map(
    (each) => `Kueue has stopped it ${count(each.count, "time")}, with the reason ${each.reason}.`,
  );
  return [...(await describeQueued(own, workload)), ...stops];
}

function notFound({ namespace, name }: Address, visits: readonly Visit<Readable<unknown>>[]): UserError {
  const lines = visits.map((each) => {
    if ("fault" in each) return `  ${each.cluster.name}: it could not be asked: ${each.fault}.`;
    return `  ${each.cluster.name}: ${each.answer === FORBIDDEN ? `you may not read the jobs in ${namespace}` : "there is none"}.`;
  });
  return new UserError([`Found no job ${namespace}/${name}.`, ...lines].join("\n"));
}

/** One answer for each cluster to which such a job was submitted. A hub's stands for the copies on its spokes too. */
export async function explainJob(batch: Batch, address: Address): Promise<string[]> {
  const look = (clusters: readonly Cluster[]) =>
    Promise.all(clusters.map((cluster) => batch.visit(cluster, (client) => findJob(client, batch.kueue, address))));
  const jobIn = (visit: Visit<Readable<LiveObject | undefined>>) =>
    "answer" in visit ? known(visit.answer) : undefined;
  const onHub = await look(batch.clusters.filter((each) => dispatches(batch.kueue, each)));
  const visits = onHub.some(jobIn) ? onHub : [...onHub, ...(await look(batch.clusters.slice(onHub.length)))];
  if (!visits.some(jobIn)) throw notFound(address, visits);
  const answers = visits.map(async (visit) => {
    const [home, job] = [visit.cluster, jobIn(visit)];
    if (!job) return [];
    const read = await batch.visit(home, (client) => readFacts(client, address, job));
    const [first, ...rest] =
      "fault" in read
        ? [`is on ${home.name}, which stopped answering: ${read.fault}.`]
        : await describe({ batch, address, home, job, facts: read.answer });
    return [`${job.kind} ${address.namespace}/${address.name} ${first}`, ...rest.map((line) => `  ${line}`)].join("\n");
  });
  return (await Promise.all(answers)).flat();
}
