import { stringify } from "yaml";
import { canonical, unlessEmpty } from "../../components/common";
import type { ClusterFacts } from "./facts";

export interface EntryKeys {
  readonly name: string;
  readonly context: string;
  readonly kubeconfig?: string;
}

/** A value on one line, quoted so that YAML 1.1 and 1.2 read it alike. */
export function inline(value: unknown): string {
  return stringify(canonical(value), { version: "1.1", collectionStyle: "flow", lineWidth: 0 }).trim();
}

function rangeLine(key: string, range: string | undefined): string {
  return range ? `    ${key}: ${range}` : `    # ${key}: the cluster does not say`;
}

/** A cluster's entry for `flotilla:clusters`. Components are commented out, because a key would turn one on. */
export function entryText({ name, context, kubeconfig }: EntryKeys, facts: ClusterFacts): string {
  const { uid, podCidr, serviceCidr, distribution, cni, nodes } = facts;
  const addresses = nodes.flatMap(({ address }) => address ?? []);
  const kilo = unlessEmpty(canonical({ distribution, cni }));
  return [
    `${inline(name)}:`,
    `  context: ${inline(context)}`,
    ...(kubeconfig ? [`  kubeconfig: ${inline({ path: kubeconfig })}`] : []),
    `  uid: ${inline(uid)}`,
    `  network:${(podCidr ?? serviceCidr) ? "" : " {}"}`,
    rangeLine("podCidr", podCidr),
    rangeLine("serviceCidr", serviceCidr),
    ...(addresses.length > 0 ? [`    # nodeCidrs: the ranges that hold ${addresses.slice(0, 8).join(", ")}`] : []),
    "  # A node listed here must exist. Describe those that an autoscaler replaces under nodePools.",
    `  nodes:${nodes.length > 0 ? "" : " {}"}`,
    ...nodes.map((node) => `    ${inline(node.name)}: ${inline({ taints: unlessEmpty(node.taints) })}`),
    ...(kilo ? [`  # kilo: ${inline(kilo)}`] : []),
  ].join("\n");
}
