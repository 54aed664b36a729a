import { randomBytes } from "node:crypto";
import { parseQuantity, RESTRICTED_CONTAINER, RESTRICTED_POD, valueAt } from "../components/common";
import { KUEUE_API, localQueuesOf, type Pool, poolsOf, QUEUE_LABEL } from "../components/kueue";
import { capacities, workerName } from "../fleet/features/kueue/members";
import { type KubeClient, type LiveObject, referenceTo } from "../fleet/live/client";
import type { Manifest } from "../fleet/recording/recording";
import type { FullStack } from "../fleet/stack/schema";
import { AS_SANDBOX } from "./cluster/objects";
import type { Sandbox } from "./sandbox";
import { until } from "./system/wait";

const CPU = "100m";

export interface QueuedJob {
  readonly name: string;
  readonly namespace: string;
  readonly queue: string;
  readonly requests: Readonly<Record<string, string>>;
}

export function jobManifest({ name, namespace, queue, requests }: QueuedJob): Manifest {
  const container = {
    name: "main",
    image: "docker.io/library/busybox:1.37",
    command: ["echo", "hello"],
    resources: { requests, limits: requests },
    securityContext: RESTRICTED_CONTAINER,
  };
  // A tenant's namespace may enforce any Pod Security level.
  const securityContext = { ...RESTRICTED_POD, runAsUser: 65534 };
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, namespace, labels: { [QUEUE_LABEL]: queue } },
    spec: { template: { spec: { restartPolicy: "Never", securityContext, containers: [container] } } },
  };
}

export async function workloadOf(kube: KubeClient, job: LiveObject): Promise<LiveObject | undefined> {
  const { namespace, uid } = job.metadata;
  const labelSelector = `kueue.x-k8s.io/job-uid=${uid}`;
  return (await kube.list({ apiVersion: KUEUE_API, kind: "Workload", namespace }, { labelSelector }))[0];
}

/** Waits until a Job on the hub has succeeded, and returns the hub's name for the spoke that ran it. */
export async function spokeThatRan(hub: KubeClient, job: LiveObject): Promise<string> {
  const { name, namespace } = job.metadata;
  await until(`Job ${namespace}/${name} to complete`, async () =>
    Boolean(valueAt(await hub.get(referenceTo(job)), ["status", "completionTime"])),
  );
  return String(valueAt(await workloadOf(hub, job), ["status", "clusterName"]));
}

/** Submits a Job on the hub and says on which spoke it completed; or says why this stack can run none. */
export async function submitFirstJob(sandbox: Sandbox, { kueue, hub, clusters }: FullStack): Promise<string> {
  if (kueue?.mode !== "direct" || !hub) {
    return "No job was submitted: the sandbox dispatches jobs only from a hub in Kueue's direct mode.";
  }
  const open = clusters.filter((cluster) => cluster.kueue?.stopPolicy === "None");
  const cpu = parseQuantity(CPU);
  const isOpen = ({ queue, reaches }: Pool): boolean =>
    queue.stopPolicy === "None" &&
    !queue.admissionChecks?.length &&
    reaches.some(({ groups }) => groups.flat().some(({ amounts }) => amounts.get("cpu")?.gte(cpu)));
  const pools = poolsOf(kueue, capacities(kueue, open, workerName)).filter(isOpen);
  const localQueues = localQueuesOf(kueue).filter(({ stopPolicy = "None" }) => stopPolicy === "None");
  const [target] = pools.flatMap(({ name }) => localQueues.filter(({ clusterQueue }) => clusterQueue === name));
  if (!target || (hub.kueue?.stopPolicy ?? "None") !== "None") {
    return `No job was submitted: no open queue has ${CPU} of cpu.`;
  }
  const { namespace, name: queue } = target;
  const { kube } = sandbox.cluster(hub.name);
  const name = `first-job-${randomBytes(3).toString("hex")}`;
  const job = jobManifest({ name, namespace, queue, requests: { cpu: CPU } });
  const worker = await spokeThatRan(kube, await kube.create(job, AS_SANDBOX));
  const spoke = clusters.find((cluster) => workerName(cluster) === worker)?.name;
  return `Job ${namespace}/${name}, submitted to queue ${queue} on ${hub.name}, completed on ${spoke}.`;
}
