/** Does for Kueue's pod what a kubelet would: it runs the program, with the ConfigMap as it is when the pod starts. */
import { parse } from "yaml";
import { valueAt } from "../../../components/common";
import { SELECTOR } from "../../../fleet/features/kueue/install/values";
import { type KubeClient, type LiveObject, referenceTo, withLabels } from "../../../fleet/live/client";
import type { ControlPlane } from "../control-plane";
import { AS_SANDBOX } from "../objects";
import { STARTED } from "../stages";
import { CONFIG_MAP } from "./chart";
import { Kueue } from "./process";

const POD = { apiVersion: "v1", kind: "Pod" };

/** Those that have a node, and are not being deleted. */
export async function kueuePods(kube: KubeClient): Promise<LiveObject[]> {
  const pods = await kube.list(POD, withLabels(SELECTOR));
  return pods
    .filter((pod) => valueAt(pod, ["spec", "nodeName"]) && !pod.metadata.deletionTimestamp)
    .map((pod) => ({ ...pod, ...POD }));
}

export function isStarted({ metadata }: LiveObject): boolean {
  return metadata.annotations?.[STARTED] !== undefined;
}

/** Lets the simulated pod turn Ready. */
export async function markStarted(kube: KubeClient, pod: LiveObject): Promise<void> {
  await kube.patch(referenceTo(pod), { metadata: { annotations: { [STARTED]: "true" } } }, AS_SANDBOX);
}

export async function tendKueue(plane: ControlPlane): Promise<void> {
  const [{ kube }, kueue] = [plane, new Kueue(plane)];
  const pods = await kueuePods(kube);
  const fresh = pods.filter((pod) => !isStarted(pod));
  const [first] = fresh;
  if (!first) return pods.length > 0 && !plane.isRunning("kueue") ? kueue.start() : undefined;
  const configMap = await kube.get({
    apiVersion: "v1",
    kind: "ConfigMap",
    name: CONFIG_MAP.name,
    namespace: first.metadata.namespace,
  });
  kueue.configure(parse(String(valueAt(configMap, ["data", CONFIG_MAP.key]))));
  await plane.stop(["kueue"]);
  await kueue.start();
  for (const pod of fresh) await markStarted(kube, pod);
}
