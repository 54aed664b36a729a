import type { LiveObject } from "../fleet/live/client";
import type { LocalCluster } from "./cluster/local-cluster";

interface Pod extends LiveObject {
  readonly spec: { readonly nodeName?: string };
  readonly status: { readonly phase: string };
}

const UNSCHEDULED = "(no node)";

async function describeCluster({ spec, kube }: LocalCluster): Promise<string[]> {
  const nodes = (await kube.list({ apiVersion: "v1", kind: "Node" })).map((node) => node.metadata.name);
  const pods = (await kube.list({ apiVersion: "v1", kind: "Pod" })) as Pod[];
  if (pods.some((pod) => !pod.spec.nodeName)) nodes.push(UNSCHEDULED);
  const width = Math.max(...nodes.map((node) => node.length));
  const lines = nodes.flatMap((node) => {
    const here = pods
      .filter((pod) => (pod.spec.nodeName ?? UNSCHEDULED) === node)
      .map(({ metadata, status }) => `${metadata.namespace}/${metadata.name} (${status.phase})`);
    return (here.length > 0 ? here : ["no pods"]).map((pod, row) => `  ${(row ? "" : node).padEnd(width)}  ${pod}`);
  });
  return [spec.name, ...lines];
}

/** Which pods run on which node, as the clusters' schedulers have decided. */
export async function describePlacement(clusters: readonly LocalCluster[]): Promise<string> {
  return (await Promise.all(clusters.map(describeCluster))).flat().join("\n");
}
