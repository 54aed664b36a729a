/** The hub judges a Job's size by the stack's quotas. Quota that others put into a spoke's cohorts is not among them. */
import { type Problem, valueAt } from "../../../components/common";
import { KUEUE_API, lineOf, refusesOversize, sharesOf, warning } from "../../../components/kueue";
import type { KubeClient } from "../../live/client";
import { isAddition } from "../../recording/origin";
import { describeObject, type Manifest, qualifiedKind, type RecordedObject } from "../../recording/recording";
import { isWorker, routesIn, settingsOf } from "./members";
import { isOurs } from "./running-jobs";
import type { Cluster, Stack } from "./schema";

const HOLDERS = ["ClusterQueue", "Cohort"];

/** For each cohort from which a guarded queue can borrow on the cluster, one such queue. */
function borrowers(stack: Stack, cluster: Cluster): Map<string, string> {
  const { kueue } = stack;
  if (!kueue || !isWorker(kueue, cluster)) return new Map();
  const guarded = sharesOf(kueue, settingsOf(cluster).quotas).filter(
    (share) => routesIn(stack).has(share.name) && refusesOversize(kueue, share),
  );
  return new Map(guarded.flatMap(({ name, queue }) => lineOf(kueue, queue.cohort).map((cohort) => [cohort, name])));
}

/** The cohorts to which a queue or a cohort adds quota, or that it joins to another. */
function cohortsOf(holder: Manifest): string[] {
  const [cohort, older, parent, groups] = ["cohortName", "cohort", "parentName", "resourceGroups"].map((key) =>
    valueAt(holder, ["spec", key]),
  );
  const own = holder.kind === "Cohort" && (parent || groups) ? holder.metadata.name : undefined;
  return [cohort, older, parent, own].filter((name) => typeof name === "string");
}

function checkLenders(
  { kueue }: Stack,
  cluster: Cluster,
  queues: ReadonlyMap<string, string>,
  holders: readonly Manifest[],
): Problem[] {
  const found = holders.flatMap((holder) => {
    const line = cohortsOf(holder).flatMap((name) => (kueue ? lineOf(kueue, name) : []));
    return line.flatMap((cohort) => queues.get(cohort) ?? []).map((queue) => ({ holder, queue }));
  });
  return found.slice(0, 1).map(({ holder, queue }) => {
    const cause = `On cluster ${cluster.name}, queue ${queue} can borrow by way of ${describeObject(holder)}. The hub does not count that, and may refuse a Job that could run.`;
    const fix = "Declare it in flotilla:kueue, or give the queue refuseOversizeJobs: false and more headroom.";
    return warning("kueue-other-lender", ["kueue", "queues", queue, "cohort"], cause, fix);
  });
}

/** For those under `objects`. */
export function checkDeclaredLenders(stack: Stack, cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  const holders = objects.filter((each) => isAddition(each) && HOLDERS.includes(qualifiedKind(each.inputs)));
  const manifests = holders.map(({ inputs }) => inputs);
  return manifests.length === 0 ? [] : checkLenders(stack, cluster, borrowers(stack, cluster), manifests);
}

/** For those that somebody else has made. */
export async function checkLiveLenders(stack: Stack, cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  const queues = borrowers(stack, cluster);
  if (queues.size === 0) return [];
  const lists = HOLDERS.map(async (kind) =>
    (await client.list({ apiVersion: KUEUE_API, kind })).map((each) => ({ ...each, kind })),
  );
  const foreign = (await Promise.all(lists)).flat().filter((each) => !isOurs(stack, each));
  return checkLenders(stack, cluster, queues, foreign);
}
