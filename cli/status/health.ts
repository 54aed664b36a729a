import { valueAt } from "../../components/common";
import type { LiveObject } from "../../fleet/live/client";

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

function conditionOf(object: LiveObject, type: string): Condition | undefined {
  return ((valueAt(object, ["status", "conditions"]) ?? []) as Condition[]).find((each) => each.type === type);
}

function numberAt(object: LiveObject, path: string): number {
  return Number(valueAt(object, path.split(".")) ?? 0);
}

export function runsPods(kind: string): boolean {
  return kind in POD_COUNTS;
}

/** Why the object does not work, or nothing if it does. `excused` pods of a workload need not be available. */
export function faultOf(kind: string, object: LiveObject, excused = 0): string | undefined {
  if (object.metadata.deletionTimestamp) return "is being deleted";
  const counts = POD_COUNTS[kind]?.map((path) => numberAt(object, path));
  if (counts) {
    const [wanted = 0, updated = 0, available = 0] = counts;
    if (numberAt(object, "status.observedGeneration") < (object.metadata.generation ?? 0))
      return "has a change that its controller has not seen";
    if (available + excused < wanted) return `has ${available} of ${wanted} pods available`;
    return updated + excused < wanted ? `has ${updated} of ${wanted} pods updated` : undefined;
  }
  const type = GOOD_CONDITION[kind];
  if (type === undefined || conditionOf(object, type)?.status === "True") return undefined;
  const { reason, message } = conditionOf(object, "Failed") ?? conditionOf(object, type) ?? {};
  return [`is not ${type}`, message ?? reason].filter(Boolean).join(": ");
}

/** Why a pod is not ready, in the kubelet's or the scheduler's words. */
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
