import { error, type Problem, type Problems, parseQuantity, valueAt, warning } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { placements } from "./placement";
import { containersOf, describeObject, podOf, type RecordedObject, stackKeyOf } from "./recording";

function* checkContainers(cluster: Cluster, workload: RecordedObject): Problems {
  const pod = podOf(workload);
  if (!pod) return;
  const claims = (valueAt(workload.inputs, ["spec", "volumeClaimTemplates"]) ?? []) as { metadata: { name: string } }[];
  const volumes = [...(pod.volumes ?? []), ...claims.map(({ metadata }) => metadata)].map(({ name }) => name);
  const path = clusterPath(cluster, stackKeyOf(workload));
  for (const { name, resources, securityContext = {}, volumeMounts = [] } of containersOf(pod)) {
    const fault = (cause: string, fix: string): Problem =>
      error(path, `Container ${name} of ${describeObject(workload.inputs)} ${cause}.`, fix);
    for (const [resource, request] of Object.entries(resources?.requests ?? {})) {
      const limit = resources?.limits?.[resource] ?? request;
      const fix = "Set both the request and the limit in resources.";
      if (parseQuantity(request).gt(parseQuantity(limit)))
        yield fault(`requests ${request} of ${resource}, above its limit of ${limit}`, fix);
    }
    for (const mount of volumeMounts.filter((each) => !volumes.includes(each.name)))
      yield fault(`mounts the volume "${mount.name}", which its pod lacks`, "Add it to volumes.");
    const { privileged, allowPrivilegeEscalation, capabilities } = securityContext;
    if ((privileged || capabilities?.add?.includes("CAP_SYS_ADMIN")) && allowPrivilegeEscalation === false) {
      const fix = "Set that key only on workloads that need no privilege.";
      yield fault("is privileged, so Kubernetes refuses allowPrivilegeEscalation: false", fix);
    }
  }
}

/** True for a DaemonSet that leaves out a node by name, and may so be left with none. */
function avoidsByName(workload: RecordedObject): boolean {
  const terms =
    podOf(workload)?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return terms.some(({ matchFields = [] }) => matchFields.some(({ operator }) => operator === "NotIn"));
}

function checkPlacement(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  const declares = Object.keys({ ...cluster.nodes, ...cluster.nodePools }).length > 0;
  return placements(cluster, objects)
    .filter(({ workload, hosts }) => declares && hosts.length === 0 && !avoidsByName(workload))
    .map(({ workload, obstacles }) =>
      warning(
        clusterPath(cluster, stackKeyOf(workload)),
        [
          `${describeObject(workload.inputs)} matches no declared node or pool.`,
          ...obstacles.slice(0, 3).map((each) => `  ${each}`),
        ].join("\n"),
        "Check its nodeSelector, affinity and tolerations, or declare the node or pool that it is for.",
      ),
    );
}

/** Problems that show only once a workload's options from all levels are merged. */
export function checkPods(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  return [...objects.flatMap((object) => [...checkContainers(cluster, object)]), ...checkPlacement(cluster, objects)];
}
