import { manifest, planOf } from "../../support/offline";

export const DESCRIPTION = {
  continuum_layer: "edge",
  environment: { node_type: "bare_metal", os: "ubuntu", container_runtime: ["containerd"] },
  hardware: { cpu: { architecture: "arm64", cores: 4 }, memory: 8 },
};

const digest = `sha256:${"a".repeat(64)}`;

/** With pinned images, so that it has no warning. */
export function cluster(nodeAgent?, rest = {}) {
  return {
    context: "edge",
    nodes: { plain: {}, pi: { description: DESCRIPTION } },
    images: { overrides: { nodeAgent: { digest }, clusterAgent: { digest } } },
    ...(nodeAgent === undefined ? {} : { nodeAgent }),
    ...rest,
  };
}

export function stack(nodeAgent?, rest = {}, secrets = {}) {
  return { clusters: { edge: cluster(nodeAgent, rest) }, secrets };
}

export async function recordingOf(config) {
  return (await planOf(config)).recording;
}

export const WORKLOADS = {
  agent: ["DaemonSet", "mlsysops-node-agent"],
  clusterAgent: ["Deployment", "mlsysops-cluster-agent"],
  ejabberd: ["StatefulSet", "mlsysops-xmpp"],
  redis: ["Deployment", "mlsysops-redis"],
};

export function templateOf(recording, key) {
  return manifest(recording, ...WORKLOADS[key]).spec.template;
}
