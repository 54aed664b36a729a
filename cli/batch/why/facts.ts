/** What each cluster knows of one job. */
import { valueAt } from "../../../components/common";
import { FRAMEWORKS, KUEUE_API, KUEUE_GROUP, PRIORITY_LABEL, QUEUE_LABEL } from "../../../components/kueue";
import type { FleetKueue } from "../../../fleet/features/kueue/schema";
import { type KubeClient, type LiveObject, withLabels } from "../../../fleet/live/client";
import { conditionOf } from "../../status/health";
import type { ClusterQueue } from "../usage";
import { FORBIDDEN, ifAllowed, known, type Readable } from "../visit";

export interface Address {
  readonly namespace: string;
  readonly name: string;
}

export interface Workload extends LiveObject {
  readonly spec?: { readonly active?: boolean; readonly queueName?: string };
  readonly status?: {
    /** On a hub: its name for the spoke that has admitted the job. */
    readonly clusterName?: string;
    readonly admissionChecks?: readonly { readonly name: string; readonly state: string; readonly message?: string }[];
    readonly schedulingStats?: { readonly evictions?: readonly { readonly reason: string; readonly count: number }[] };
  };
}

type Found<T> = Readable<T | undefined>;

export interface Facts {
  readonly job: Found<LiveObject>;
  readonly workload: Found<Workload>;
  readonly localQueue: Found<ClusterQueue & { readonly spec?: { readonly clusterQueue?: string } }>;
  readonly clusterQueue: Found<ClusterQueue>;
  readonly pods: Readable<readonly LiveObject[]>;
  /** Why the job's controller could not make a pod. */
  readonly refusal?: string;
  /** The one that the job names. It is read only for a job that has no Workload. */
  readonly priorityClass?: Found<LiveObject>;
}

export function isTrue(object: LiveObject, condition: string): boolean {
  return conditionOf(object, condition)?.status === "True";
}

function getKueue(
  client: KubeClient,
  kind: string,
  name: string | undefined,
  namespace?: string,
): Promise<Found<LiveObject>> {
  return name === undefined
    ? Promise.resolve(undefined)
    : ifAllowed(client.get({ apiVersion: KUEUE_API, kind, name, namespace }));
}

/** Of any kind that the fleet enables. */
export async function findJob(
  client: KubeClient,
  { frameworks }: FleetKueue,
  address: Address,
): Promise<Found<LiveObject>> {
  const found = await Promise.all(frameworks.map((name) => ifAllowed(client.get({ ...FRAMEWORKS[name], ...address }))));
  return found.find(known) ?? found.find((each) => each === FORBIDDEN);
}

/** A job whose size has changed has several. */
async function workloadOf(
  client: KubeClient,
  { metadata: { namespace, uid } }: LiveObject,
): Promise<Workload | undefined> {
  const all = await client.list(
    { apiVersion: KUEUE_API, kind: "Workload", namespace },
    withLabels({ [`${KUEUE_GROUP}/job-uid`]: uid }),
  );
  return all.find((each) => !isTrue(each, "Finished")) ?? all[0];
}

/** Only a Job labels its pods in a known way. The other controllers start their names with the job's. */
async function podsOf(client: KubeClient, { kind, metadata: { namespace, name } }: LiveObject): Promise<LiveObject[]> {
  const query = kind === "Job" ? withLabels({ "batch.kubernetes.io/job-name": name }) : {};
  const pods = await client.list({ apiVersion: "v1", kind: "Pod", namespace }, query);
  return pods.filter(
    ({ metadata }) => kind === "Job" || metadata.name === name || metadata.name.startsWith(`${name}-`),
  );
}

async function refusalOf(
  client: KubeClient,
  { metadata: { namespace, uid } }: LiveObject,
): Promise<string | undefined> {
  const query = { fieldSelector: `involvedObject.uid=${uid},reason=FailedCreate` };
  const events = known(await ifAllowed(client.list({ apiVersion: "v1", kind: "Event", namespace }, query)));
  return valueAt(events?.at(-1), ["message"]) as string | undefined;
}

/** `onHub` is the hub's Workload. A spoke has a copy of that before it has one of the job. */
export async function readFacts(
  client: KubeClient,
  { namespace }: Address,
  found: Found<LiveObject>,
  onHub?: Workload,
): Promise<Facts> {
  const job = known(found);
  const { [QUEUE_LABEL]: queue = onHub?.spec?.queueName, [PRIORITY_LABEL]: priority } = job?.metadata.labels ?? {};
  const [workload, localQueue, pods] = await Promise.all([
    onHub ? getKueue(client, "Workload", onHub.metadata.name, namespace) : job && ifAllowed(workloadOf(client, job)),
    getKueue(client, "LocalQueue", queue, namespace),
    job ? ifAllowed(podsOf(client, job)) : [],
  ]);
  const [clusterQueue, priorityClass, refusal] = await Promise.all([
    getKueue(client, "ClusterQueue", valueAt(localQueue, ["spec", "clusterQueue"]) as string | undefined),
    getKueue(client, "WorkloadPriorityClass", workload ? undefined : priority),
    job && known(pods)?.length === 0 ? refusalOf(client, job) : undefined,
  ]);
  return { job: found, workload, localQueue, clusterQueue, pods, priorityClass, refusal };
}

/** Why the hub has no connection to a spoke, or nothing if it has one. */
export async function readDisconnection(hub: KubeClient, worker: string): Promise<Found<string>> {
  const connection = await getKueue(hub, "MultiKueueCluster", worker);
  if (connection === FORBIDDEN) return FORBIDDEN;
  if (!connection) return "the hub has no MultiKueueCluster for it";
  return isTrue(connection, "Active")
    ? undefined
    : (conditionOf(connection, "Active")?.message ?? "it has not connected yet");
}
