/** Reads from a cluster which of the hub's jobs run on which spoke. */
import { MANAGED_BY, valueAt } from "../../../components/common";
import { DELIVERED_BY, dispatchCheckName, KUEUE_API, KUEUE_GROUP } from "../../../components/kueue";
import { type KubeClient, type LiveObject, withLabels } from "../../live/client";
import { isSameStack, ownerOf } from "../../live/ownership";
import type { Stack } from "./schema";

/** On each Workload that a hub has copied to a spoke. */
const ORIGIN_LABEL = `${KUEUE_GROUP}/multikueue-origin`;

export interface LiveQueue {
  readonly name: string;
  /** Whether it sends its jobs to spokes. */
  readonly dispatches: boolean;
}

export interface RunningJob {
  readonly kind: string;
  /** As `namespace/name`. */
  readonly name: string;
  readonly queue: string;
  /** The hub's name for the spoke that runs it. */
  readonly worker: string;
}

interface Workload extends LiveObject {
  readonly metadata: LiveObject["metadata"] & {
    readonly ownerReferences?: readonly {
      readonly kind: string;
      readonly name: string;
      readonly controller?: boolean;
    }[];
  };
  readonly status?: {
    readonly admission?: { readonly clusterQueue: string };
    readonly clusterName?: string;
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

export function isOurs(stack: Stack, queue: LiveObject): boolean {
  if (queue.metadata.labels?.[DELIVERED_BY] !== undefined) return stack.kueue?.mode === "ocm";
  const owner = ownerOf(queue);
  return owner !== undefined && isSameStack({ stack: stack.name, project: stack.project }, owner, false);
}

/** The stack's queues as the cluster has them before the run. */
export async function liveQueues(client: KubeClient, stack: Stack): Promise<LiveQueue[]> {
  const queues = await client.list({ apiVersion: KUEUE_API, kind: "ClusterQueue" }, withLabels(MANAGED_BY));
  return queues
    .filter((queue) => isOurs(stack, queue))
    .map((queue) => {
      const { name } = queue.metadata;
      const checks = (valueAt(queue, ["spec", "admissionChecksStrategy", "admissionChecks"]) ?? []) as {
        name: string;
      }[];
      return { name, dispatches: checks.some((check) => check.name === dispatchCheckName(name)) };
    });
}

/** The spokes of a MultiKueueConfig, or nothing if it is missing. */
export async function liveWorkers(client: KubeClient, name: string): Promise<string[] | undefined> {
  const config = await client.get({ apiVersion: KUEUE_API, kind: "MultiKueueConfig", name });
  return valueAt(config, ["spec", "clusters"]) as string[] | undefined;
}

/** A job that waits has no admission, and on the hub no spoke. One that has finished keeps both. */
function runningJob({ metadata, status }: Workload, worker: string | undefined): RunningJob[] {
  const isFinished = status?.conditions?.some((each) => each.type === "Finished" && each.status === "True");
  if (!status?.admission || worker === undefined || isFinished) return [];
  const owners = metadata.ownerReferences ?? [];
  const { kind, name } = owners.find(({ controller }) => controller) ?? owners[0] ?? { ...metadata, kind: "Workload" };
  return [{ kind, name: `${metadata.namespace}/${name}`, queue: status.admission.clusterQueue, worker }];
}

function workloads(client: KubeClient, query?: Record<string, string>): Promise<Workload[]> {
  return client.list({ apiVersion: KUEUE_API, kind: "Workload" }, query);
}

/** The jobs as a hub sees them. This reads all its Workloads, since no selector finds them by queue, spoke or state. */
export async function sentJobs(client: KubeClient): Promise<RunningJob[]> {
  return (await workloads(client)).flatMap((workload) => runningJob(workload, workload.status?.clusterName));
}

/** The jobs as a spoke sees them. Jobs that were submitted to the spoke itself are left out. */
export async function receivedJobs(client: KubeClient, worker: string): Promise<RunningJob[]> {
  return (await workloads(client, { labelSelector: ORIGIN_LABEL })).flatMap((workload) => runningJob(workload, worker));
}
