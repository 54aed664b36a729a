import { type NodeSelectorTerm, sortedEntries, type Taint, type Toleration } from "../../components/common";
import type { Cluster } from "../stack/stack";
import { podOf, type RecordedObject, type RecordedPod } from "./recording";

/** A declared node, or any one node of a pool. */
export interface Host {
  readonly name: string;
  readonly pool: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
}

export interface Placement {
  readonly workload: RecordedObject;
  /** A DaemonSet runs on each of these. Other workloads may run on any. */
  readonly hosts: readonly Host[];
}

type Expression = NonNullable<NodeSelectorTerm["matchExpressions"]>[number];

function satisfies(labels: Host["labels"], { key, operator, values = [] }: Expression): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  if (operator === "In" || operator === "NotIn") return values.includes(value) === (operator === "In");
  if (operator === "Exists" || operator === "DoesNotExist") return operator === "Exists";
  return /^\d+$/.test(value) && Math.sign(Number(value) - Number(values[0])) === (operator === "Gt" ? 1 : -1);
}

function matchesTerm(host: Host, { matchExpressions = [], matchFields = [] }: NodeSelectorTerm): boolean {
  const fields: Host["labels"] = host.pool ? {} : { "metadata.name": host.name };
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((expression) => satisfies(host.labels, expression)) &&
    matchFields.every((expression) => satisfies(fields, expression))
  );
}

function tolerates(toleration: Toleration, taint: Taint): boolean {
  return (
    (toleration.effect ?? taint.effect) === taint.effect &&
    (toleration.key ?? taint.key) === taint.key &&
    (toleration.operator === "Exists" || (toleration.value ?? "") === (taint.value ?? ""))
  );
}

/** The DaemonSet controller adds these to every pod. */
function daemonTolerations({ hostNetwork }: RecordedPod): Toleration[] {
  const exists = (effect: Taint["effect"], names: string[]): Toleration[] =>
    names.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: "Exists", effect }));
  const pressures = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"];
  return [
    ...exists("NoExecute", ["not-ready", "unreachable"]),
    ...exists("NoSchedule", [...pressures, ...(hostNetwork ? ["network-unavailable"] : [])]),
  ];
}

/** The scheduler's rules for labels and taints. Free capacity and other pods play no part. */
export function fits(pod: RecordedPod, kind: string, host: Host): boolean {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const tolerations = [...(pod.tolerations ?? []), ...(kind === "DaemonSet" ? daemonTolerations(pod) : [])];
  return (
    Object.entries(pod.nodeSelector ?? {}).every(([key, value]) => host.labels[key] === value) &&
    (terms?.some((term) => matchesTerm(host, term)) ?? true) &&
    host.taints.every(
      (taint) => taint.effect === "PreferNoSchedule" || tolerations.some((each) => tolerates(each, taint)),
    )
  );
}

/** Nodes have the labels that the kubelet sets, and those of their recorded patch. */
function hostsOf(cluster: Cluster, objects: readonly RecordedObject[]): Host[] {
  const patched = new Map(
    objects
      .filter(({ inputs }) => inputs.kind === "Node")
      .map(({ inputs }) => [inputs.metadata.name, inputs.metadata.labels]),
  );
  const linux = { "kubernetes.io/os": "linux" };
  return [
    ...sortedEntries(cluster.nodes).map(([name, { taints }]) => ({
      name,
      pool: false,
      labels: { ...linux, "kubernetes.io/hostname": name, ...patched.get(name) },
      taints,
    })),
    ...sortedEntries(cluster.nodePools).map(([name, { labels, taints }]) => ({
      name,
      pool: true,
      labels: { ...linux, ...labels },
      taints,
    })),
  ];
}

/** Which workload of a cluster lands on which of its declared nodes and pools. */
export function placements(cluster: Cluster, objects: readonly RecordedObject[]): Placement[] {
  const hosts = hostsOf(cluster, objects);
  return objects.flatMap((workload) => {
    const pod = podOf(workload);
    return pod ? [{ workload, hosts: hosts.filter((host) => fits(pod, workload.inputs.kind, host)) }] : [];
  });
}
