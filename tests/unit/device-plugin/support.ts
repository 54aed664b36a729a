import { devicePlugin } from "../../../fleet/features/device-plugin";
import { manifests, planOf } from "../../support/offline";

export const AT = "clusters.gpu.devicePlugin";
export const PLUGIN = "nvidia-device-plugin";
export const GFD = "nvidia-device-plugin-gpu-feature-discovery";
export const MPS = "nvidia-device-plugin-mps-control-daemon";

export function stackWith(devicePlugin, cluster = {}) {
  return { clusters: { gpu: { context: "gpu", devicePlugin, ...cluster } } };
}

export function sharing(method, resource = {}, rest = {}) {
  return { sharing: { [method]: { resources: [{ name: "nvidia.com/gpu", replicas: 4, ...resource }], ...rest } } };
}

export const WITH_MPS = { gfd: {}, configs: { shared: sharing("mps") } };

/** The plan, with its DaemonSets and their pods by name. */
export async function deployed(devicePlugin, cluster = {}) {
  const plan = await planOf(stackWith(devicePlugin, cluster));
  const sets = manifests(plan.recording, "DaemonSet");
  return {
    plan,
    recording: plan.recording,
    cluster: plan.stack.clusters[0],
    sets: Object.fromEntries(sets.map((set) => [set.metadata.name, set])),
    pods: Object.fromEntries(sets.map((set) => [set.metadata.name, set.spec.template.spec])),
  };
}

export function main(pod) {
  return pod.containers.find(({ name }) => name.endsWith("-ctr"));
}

export function sidecar(pod) {
  return pod.containers.find(({ name }) => name.endsWith("-sidecar"));
}

export function envOf(container) {
  return Object.fromEntries(container.env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
}

export function hostPaths(pod) {
  return pod.volumes.flatMap(({ hostPath }) => hostPath?.path ?? []);
}

/** What the feature tells the others about a cluster's GPUs. */
export const gpusOf = (cluster) => devicePlugin.offers.gpus({ dropped: [] }, new Map())(cluster);
