import { table } from "../cli/table";
import { valueAt } from "../components/common";
import type { LiveObject } from "../fleet/live/client";
import type { LocalCluster } from "../sandbox/cluster/local-cluster";

function nodeOf(pod: LiveObject): string {
  return String(valueAt(pod, ["spec", "nodeName"]) ?? "(no node)");
}

async function describeCluster({ spec, kube }: LocalCluster): Promise<string> {
  const nodes = (await kube.list({ apiVersion: "v1", kind: "Node" })).map((node) => node.metadata.name);
  const pods = await kube.list({ apiVersion: "v1", kind: "Pod" });
  const rows = [...new Set([...nodes, ...pods.map(nodeOf)])].flatMap((node) => {
    const here = pods
      .filter((pod) => nodeOf(pod) === node)
      .map(({ metadata, status }) => `${metadata.namespace}/${metadata.name} (${valueAt(status, ["phase"])})`);
    return (here.length > 0 ? here : ["no pods"]).map((pod, row) => [row ? "" : node, pod]);
  });
  return `${spec.name}\n${table(rows, "  ")}`;
}

/** Which pods run on which node, as the clusters' schedulers have decided. */
export async function describePlacement(clusters: readonly LocalCluster[]): Promise<string> {
  return (await Promise.all(clusters.map(describeCluster))).join("\n");
}
