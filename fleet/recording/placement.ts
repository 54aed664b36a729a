import {
  groupBy,
  type NodeSelectorTerm,
  satisfies,
  sortedEntries,
  type Taint,
  type Toleration,
  tolerates,
} from "../../components/common";
import type { Cluster } from "../model";
import { finderAmong } from "./found-labels";
import { podOf, qualifiedKind, type RecordedObject, type RecordedPod } from "./recording";

/** A declared node, or any one node of a pool. */
export interface Host {
  readonly name: string;
  readonly pool: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
  /** True for a label that a workload gives it if it has the hardware. Any condition on such a label counts as met. */
  readonly mayGet?: (key: string) => boolean;
}

export interface Placement {
  readonly workload: RecordedObject;
  /** A DaemonSet runs on each of these. Other workloads may run on any. */
  readonly hosts: readonly Host[];
  /** These fit too, if they turn out to have the hardware that it selects. */
  readonly maybe: readonly Host[];
  /** Set only if no host may fit: each reason, with the first host to which it applies. */
  readonly obstacles: readonly string[];
}

function isOpen({ labels, mayGet }: Host, key: string): boolean {
  return mayGet !== undefined && !Object.hasOwn(labels, key) && mayGet(key);
}

function matchesTerm(host: Host, { matchExpressions = [], matchFields = [] }: NodeSelectorTerm): boolean {
  const fields: Host["labels"] = host.pool ? {} : { "metadata.name": host.name };
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((expression) => isOpen(host, expression.key) || satisfies(host.labels, expression)) &&
    matchFields.every((expression) => satisfies(fields, expression))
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

function describeTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm): string {
  const parts = [...matchExpressions, ...matchFields].map(({ key, operator, values = [] }) =>
    operator === "In" && values.length === 1 ? `${key}=${values[0]}` : [key, operator, ...values].join(" "),
  );
  return parts.join(" and ") || "an empty term";
}

/** What keeps a pod off a host, by the scheduler's rules for labels and taints. Capacity and other pods play no part. */
export function obstacle(pod: RecordedPod, kind: string, host: Host): string | undefined {
  const lacking = Object.entries(pod.nodeSelector ?? {}).find(
    ([key, value]) => host.labels[key] !== value && !isOpen(host, key),
  );
  if (lacking) return `lacks the label ${lacking.join("=")}`;
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  if (terms && !terms.some((term) => matchesTerm(host, term)))
    return `does not meet the affinity: ${terms.map(describeTerm).join(", or ")}`;
  if (host.taints.length === 0) return undefined;
  const tolerations = [...(pod.tolerations ?? []), ...(kind === "DaemonSet" ? daemonTolerations(pod) : [])];
  const taint = host.taints.find(
    (each) => each.effect !== "PreferNoSchedule" && !tolerations.some((toleration) => tolerates(toleration, each)),
  );
  return (
    taint && `has the taint ${taint.key}${taint.value ? `=${taint.value}` : ""}:${taint.effect}, which is not tolerated`
  );
}

export function fits(pod: RecordedPod, kind: string, host: Host): boolean {
  return obstacle(pod, kind, host) === undefined;
}

/** Nodes have the labels that the kubelet sets, and those of their recorded patch. */
function declaredHosts(cluster: Cluster, objects: readonly RecordedObject[]): Host[] {
  const patched = new Map(
    objects
      .filter(({ inputs }) => qualifiedKind(inputs) === "Node")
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
      // Each of its nodes has a hostname, but none that a selector can name.
      labels: { ...linux, "kubernetes.io/hostname": "(unknown)", ...labels },
      taints,
    })),
  ];
}

/** The hosts, with the labels that workloads will add once they run. */
export function hostsOf(cluster: Cluster, objects: readonly RecordedObject[]): Host[] {
  const labellers = objects.filter(({ traits }) => traits?.bringsLabels);
  const finder = finderAmong(objects);
  const finderPod = finder && podOf(finder.workload);
  return declaredHosts(cluster, objects).map((declared) => {
    const isSearched = finderPod && fits(finderPod, "DaemonSet", declared);
    const host = isSearched ? { ...declared, mayGet: finder.mayFind } : declared;
    const brought = labellers.map((workload) => {
      const { labels, where, everywhere } = workload.traits?.bringsLabels ?? {};
      const pod = podOf(workload);
      const isReached = everywhere || (pod && fits(pod, workload.inputs.kind, host));
      return isReached && (where?.values.includes(host.labels[where.label] ?? "") ?? true) ? labels : {};
    });
    return { ...host, labels: Object.assign({}, ...brought, host.labels) };
  });
}

/** Which workload of a cluster lands on which of its declared nodes and pools. */
export function placements(cluster: Cluster, objects: readonly RecordedObject[]): Placement[] {
  const hosts = hostsOf(cluster, objects);
  return objects.flatMap((workload) => {
    const pod = podOf(workload);
    if (!pod) return [];
    const { kind } = workload.inputs;
    const fitting = hosts.filter((host) => fits(pod, kind, host));
    const reasons = groupBy(fitting.length > 0 ? [] : hosts, (host) => obstacle(pod, kind, host) ?? "");
    const obstacles = Array.from(reasons, ([reason, [{ name, pool }]]) => `${pool ? "pool " : ""}${name} ${reason}`);
    const sure = fitting.filter((host) => !host.mayGet || fits(pod, kind, { ...host, mayGet: undefined }));
    return [{ workload, hosts: sure, maybe: fitting.filter((host) => !sure.includes(host)), obstacles }];
  });
}
