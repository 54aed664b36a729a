/** All that differs between upstream's manifests. */
import type { KiloSettings } from "./args";

/** Upstream's name for the account, role, binding, ConfigMap and DaemonSet, so that they can be adopted. */
export const NAME = "kilo";
export const GATEWAY_NAME = "kilo-gateway";
export const USERSPACE_NAME = "kilo-userspace";

export type KubeconfigSource =
  | { readonly configMap: string; readonly key: string }
  | { readonly hostFile: string }
  /** A file on the node, from which only the server's address is taken. */
  | { readonly addressIn: string };

interface Distribution {
  /** One that is meant for pods. */
  readonly kubeconfig?: KubeconfigSource;
  /** The kubelet's, whose address the node reaches without any pod network. */
  readonly nodeKubeconfig: string;
  readonly cniConfigDir: string;
  /** The `name` label of the `kilo` DaemonSet's pods when all run userspace WireGuard. */
  readonly userspacePods: string;
}

export const DISTRIBUTIONS: Readonly<Record<KiloSettings["distribution"], Distribution>> = {
  kubeadm: {
    kubeconfig: { configMap: "kube-proxy", key: "kubeconfig.conf" },
    nodeKubeconfig: "/etc/kubernetes/kubelet.conf",
    cniConfigDir: "/etc/cni/net.d",
    userspacePods: NAME,
  },
  k3s: {
    nodeKubeconfig: "/var/lib/rancher/k3s/agent/kubelet.kubeconfig",
    cniConfigDir: "/etc/cni/net.d",
    userspacePods: USERSPACE_NAME,
  },
  typhoon: {
    kubeconfig: { configMap: "kubeconfig-in-cluster", key: "kubeconfig" },
    nodeKubeconfig: "/etc/kubernetes/kubeconfig",
    // Upstream's manifest still has the folder that Typhoon left in April 2021.
    cniConfigDir: "/etc/cni/net.d",
    userspacePods: NAME,
  },
  bootkube: {
    kubeconfig: { hostFile: "/etc/kubernetes/kubeconfig" },
    nodeKubeconfig: "/etc/kubernetes/kubeconfig",
    cniConfigDir: "/etc/kubernetes/cni/net.d",
    userspacePods: NAME,
  },
};
