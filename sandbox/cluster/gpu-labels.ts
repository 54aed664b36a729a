/** Does what Node Feature Discovery's pods would do on a simulated GPU node. */
import { valueAt } from "../../components/common";
import { LABEL_PREFIX, PRUNE, WORKER } from "../../components/node-feature-discovery";
import type { KubeClient } from "../../fleet/live/client";
import { AS_SANDBOX } from "./objects";

const NODE = { apiVersion: "v1", kind: "Node" };

export async function tendGpuLabels(kube: KubeClient, gpuLabels: Readonly<Record<string, string>>): Promise<void> {
  const pods = await kube.list({ apiVersion: "v1", kind: "Pod" }, { labelSelector: `app in (${WORKER},${PRUNE})` });
  const isPruned = pods.some(({ metadata }) => metadata.labels?.app === PRUNE);
  const searched = pods.map((pod) => valueAt(pod, ["spec", "nodeName"]));
  for (const node of pods.length > 0 ? await kube.list(NODE) : []) {
    const { name, labels: present = {} } = node.metadata;
    const hasGpu = searched.includes(name) && valueAt(node, ["status", "capacity", "nvidia.com/gpu"]) !== undefined;
    const changes = isPruned
      ? Object.keys(present).flatMap((key) => (key.startsWith(LABEL_PREFIX) ? [[key, null]] : []))
      : Object.entries(hasGpu ? gpuLabels : {}).filter(([key, value]) => present[key] !== value);
    if (changes.length > 0)
      await kube.patch({ ...NODE, name }, { metadata: { labels: Object.fromEntries(changes) } }, AS_SANDBOX);
  }
}
