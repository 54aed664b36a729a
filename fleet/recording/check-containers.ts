/** What the API server or the kubelet would refuse in a pod, once its options from all levels are merged. */

import { error, type Problem, parseQuantity } from "../../components/common";
import type { Cluster } from "../model";
import { originOf } from "./origin";
import {
  claimTemplatesOf,
  containersOf,
  describeObject,
  podOf,
  type RecordedContainer,
  type RecordedObject,
  type RecordedPod,
} from "./recording";

/** A cause that completes "Container X of Y ...", and its fix. */
type Faults = Iterable<readonly [cause: string, fix: string]>;

/** Kubernetes overcommits only its own resources, and never huge pages. */
function mustEqualLimit(resource: string): boolean {
  return resource.startsWith("hugepages-") || (resource.includes("/") && !resource.includes("kubernetes.io/"));
}

function* resourceFaults({ resources: { requests = {}, limits = {} } = {} }: RecordedContainer): Faults {
  for (const [resource, request] of Object.entries(requests)) {
    const limit = limits[resource];
    const excess = limit === undefined ? undefined : parseQuantity(String(request)).cmp(parseQuantity(String(limit)));
    if (excess === 1)
      yield [
        `requests ${request} of ${resource}, above its limit of ${limit}`,
        "Set both the request and the limit in resources.",
      ];
    else if (excess !== 0 && mustEqualLimit(resource))
      yield [
        `requests ${request} of ${resource}, which Kubernetes refuses without the same limit`,
        "Set it under limits alone.",
      ];
  }
}

function* securityFaults({ securityContext = {}, volumeMounts = [] }: RecordedContainer, pod: RecordedPod): Faults {
  const { privileged, allowPrivilegeEscalation, capabilities } = securityContext;
  if ((privileged || capabilities?.add?.includes("CAP_SYS_ADMIN")) && allowPrivilegeEscalation === false)
    yield [
      "is privileged, so Kubernetes refuses allowPrivilegeEscalation: false",
      "Set that key only on workloads that need no privilege.",
    ];
  if (!privileged && volumeMounts.some(({ mountPropagation }) => mountPropagation === "Bidirectional"))
    yield [
      "has a Bidirectional mount, which only a privileged container may have",
      "Use HostToContainer, or leave it privileged.",
    ];
  // A container's own value beats its pod's.
  const { runAsUser, runAsNonRoot } = { ...pod.securityContext, ...securityContext };
  if (runAsNonRoot && runAsUser === 0)
    yield [
      "has runAsUser: 0 and runAsNonRoot: true, so the kubelet will not start it",
      "Use another user, or set runAsNonRoot: false beside runAsUser.",
    ];
}

function* volumeFaults({ volumeMounts = [] }: RecordedContainer, volumes: readonly string[]): Faults {
  for (const { name } of volumeMounts.filter((mount) => !volumes.includes(mount.name)))
    yield [`mounts the volume "${name}", which its pod lacks`, "Add it to volumes."];
}

export function checkContainers(cluster: Cluster, workload: RecordedObject): Problem[] {
  const pod = podOf(workload);
  if (!pod) return [];
  const volumes = [...(pod.volumes ?? []).map(({ name }) => name), ...claimTemplatesOf(workload)];
  const path = originOf(cluster, workload);
  return containersOf(pod).flatMap((container) =>
    [...resourceFaults(container), ...volumeFaults(container, volumes), ...securityFaults(container, pod)].map(
      ([cause, fix]) =>
        error("cannot-start", path, `Container ${container.name} of ${describeObject(workload.inputs)} ${cause}.`, fix),
    ),
  );
}
