import { error, type Path, type Problem, parseQuantity, valueAt, warning } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { placements } from "./placement";
import {
  containersOf,
  describeObject,
  podOf,
  type RecordedContainer,
  type RecordedObject,
  stackKeyOf,
} from "./recording";

function checkContainer(
  path: Path,
  subject: string,
  container: RecordedContainer,
  volumes: readonly string[],
): Problem[] {
  const { requests = {}, limits = {} } = container.resources ?? {};
  const { privileged, allowPrivilegeEscalation, capabilities } = container.securityContext ?? {};
  const escalates = privileged || capabilities?.add?.includes("CAP_SYS_ADMIN");
  return [
    ...Object.entries(requests)
      .filter(([name, request]) => parseQuantity(request).gt(parseQuantity(limits[name] ?? request)))
      .map(([name, request]) =>
        error(
          path,
          `${subject} requests ${request} of ${name}, above its limit of ${limits[name]}.`,
          "Set both the request and the limit in resources.",
        ),
      ),
    ...(container.volumeMounts ?? [])
      .filter(({ name }) => !volumes.includes(name))
      .map(({ name }) =>
        error(path, `${subject} mounts the volume "${name}", which its pod lacks.`, "Add it to volumes."),
      ),
    ...(escalates && allowPrivilegeEscalation === false
      ? [
          error(
            path,
            `${subject} is privileged, so Kubernetes refuses allowPrivilegeEscalation: false.`,
            "Set that key only on workloads that need no privilege.",
          ),
        ]
      : []),
  ];
}

function checkPod(cluster: Cluster, workload: RecordedObject): Problem[] {
  const pod = podOf(workload);
  if (!pod) return [];
  const claims = (valueAt(workload.inputs, ["spec", "volumeClaimTemplates"]) ?? []) as { metadata: { name: string } }[];
  const volumes = [...(pod.volumes ?? []), ...claims.map(({ metadata }) => metadata)].map(({ name }) => name);
  return containersOf(pod).flatMap((container) =>
    checkContainer(
      clusterPath(cluster, stackKeyOf(workload)),
      `Container ${container.name} of ${describeObject(workload.inputs)}`,
      container,
      volumes,
    ),
  );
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
  return [...objects.flatMap((object) => checkPod(cluster, object)), ...checkPlacement(cluster, objects)];
}
