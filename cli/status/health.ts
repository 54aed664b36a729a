import { count, valueAt } from "../../components/common";
import type { LiveObject } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

interface ContainerStatus {
  readonly name: string;
  readonly ready: boolean;
  readonly state?: {
    readonly waiting?: { readonly reason?: string };
    readonly terminated?: { readonly reason?: string };
  };
}

/** The condition that says that an object of the kind works. */
const GOOD_CONDITION: Readonly<Record<string, string>> = {
  AdmissionCheck: "Active",
  ClusterQueue: "Active",
  CustomResourceDefinition: "Established",
  Job: "Complete",
  LocalQueue: "Active",
  MultiKueueCluster: "Active",
  Node: "Ready",
  Pod: "Ready",
};

/** For each kind of workload: where it says how many pods it wants, has updated and has available. */
const POD_COUNTS: Readonly<Record<string, readonly [string, string, string]>> = {
  DaemonSet: ["status.desiredNumberScheduled", "status.updatedNumberScheduled", "status.numberAvailable"],
  Deployment: ["spec.replicas", "status.updatedReplicas", "status.availableReplicas"],
  StatefulSet: ["spec.replicas", "status.updatedReplicas", "status.availableReplicas"],
};

export function conditionOf(object: LiveObject, type: string): Condition | undefined {
  return ((valueAt(object, ["status", "conditions"]) ?? []) as Condition[]).find((each) => each.type === type);
}

/** The condition that a user's manifest tells `up` to wait for, if it is to be true. */
function awaitedCondition({ metadata }: LiveObject): string | undefined {
  return /^condition=([^=]+)(=True)?$/.exec(metadata.annotations?.["pulumi.com/waitFor"] ?? "")?.[1];
}

function numberAt(object: Manifest, path: string): number {
  return Number(valueAt(object, path.split(".")) ?? 0);
}

export function runsPods(kind: string): boolean {
  return kind in POD_COUNTS;
}

function faultOfPods(
  kind: string,
  workload: LiveObject,
  counts: readonly string[],
  excused: number,
): string | undefined {
  const [wanted = 0, updated = 0, available = 0] = counts.map((path) => numberAt(workload, path));
  if (numberAt(workload, "status.observedGeneration") < (workload.metadata.generation ?? 0))
    return "has a change that its controller has not seen";
  // Pods on dead nodes are tolerated only while at least one pod is available.
  if (available + (available > 0 ? excused : 0) < wanted) return `has ${available} of ${wanted} pods available`;
  if (updated + excused < wanted) return `has ${updated} of ${wanted} pods updated`;
  // Old pods count as available, and stay for as long as the new ones fail.
  const old = kind === "Deployment" ? numberAt(workload, "status.replicas") - updated : 0;
  return old > 0 ? `still has ${count(old, "old pod")}` : undefined;
}

/** Why the object does not work, or nothing if it does. `excused` pods of a workload need not be available. */
export function faultOf(kind: string, object: LiveObject, excused = 0): string | undefined {
  if (object.metadata.deletionTimestamp) return "is being deleted";
  const counts = POD_COUNTS[kind];
  if (counts) return faultOfPods(kind, object, counts, excused);
  if (kind === "PersistentVolumeClaim") {
    const phase = valueAt(object, ["status", "phase"]) ?? "Pending";
    return phase === "Bound" ? undefined : `is ${phase}`;
  }
  const isAtRest =
    (kind === "Pod" && valueAt(object, ["status", "phase"]) === "Succeeded") ||
    (kind === "Job" && valueAt(object, ["spec", "suspend"]) === true);
  if (isAtRest) return undefined;
  const type = GOOD_CONDITION[kind] ?? awaitedCondition(object);
  if (type === undefined) return undefined;
  const good = conditionOf(object, type);
  // One spoke keeps a queue's check Active, and in mode ocm no other object of the stack shows the rest.
  if (good?.reason === "SomeActiveClusters") return `reaches only some of its spokes: ${good.message}`;
  if (good?.status === "True") return undefined;
  const { reason, message } = conditionOf(object, "Failed") ?? good ?? {};
  return [`is not ${type}`, message ?? reason].filter(Boolean).join(": ");
}

/** A workload that was scaled down by hand looks healthy, so its replicas are compared with the stack's. */
export function shortfallOf(wanted: Manifest, live: LiveObject): string | undefined {
  const [asked, actual] = [numberAt(wanted, "spec.replicas"), numberAt(live, "spec.replicas")];
  return actual < asked ? `is scaled to ${actual}, and the stack asks for ${asked}` : undefined;
}

/** Why a pod is not ready, as the kubelet or the scheduler reports it. */
export function reasonOf(pod: LiveObject): string {
  const scheduled = conditionOf(pod, "PodScheduled");
  if (scheduled?.status === "False") return scheduled.message ?? "not scheduled";
  const statuses = ["initContainerStatuses", "containerStatuses"].flatMap(
    (key) => (valueAt(pod, ["status", key]) ?? []) as ContainerStatus[],
  );
  const stuck = statuses.find(({ ready }) => !ready);
  return stuck
    ? `container ${stuck.name}: ${(stuck.state?.waiting ?? stuck.state?.terminated)?.reason ?? "not ready"}`
    : "not ready";
}
