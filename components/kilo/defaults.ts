/** The defaults that the schema cannot fill in, because they depend on another key or a check needs the given value. */
export const DEFAULT_KEEPALIVE = 25;
export const DEFAULT_ADVERTISE = ["pods", "services"];
export const DEFAULT_SUBNET = "10.4.0.0/16";
export const DEFAULT_TOPOLOGY_LABEL = "topology.kubernetes.io/region";

/** Kubernetes fills in the address that the kubelet reports. */
export const KUBELET_ADDRESS = "$(NODE_IP)/32";

/** Where upstream's manifests put Kilo, and where distributions keep the ConfigMap with their kubeconfig. */
export const SYSTEM_NAMESPACE = "kube-system";

export const CNI_DEFAULTS = {
  kilo: { encapsulate: "always", cleanUpInterface: false, inClusterConfig: false },
  flannel: { encapsulate: "always", cleanUpInterface: false, inClusterConfig: false },
  // Cilium often replaces kube-proxy, whose ConfigMap is then missing.
  cilium: { encapsulate: "crosssubnet", cleanUpInterface: true, inClusterConfig: true },
} as const;
