/** All that differs between upstream's manifests. */
import type { KiloSettings } from "./args";
import { CNI_DEFAULTS } from "./defaults";

export const NAMESPACE = "kube-system";

/** Upstream's name for the account, role, binding, ConfigMap and DaemonSet, so that they can be adopted. */
export const NAME = "kilo";
export const GATEWAY_NAME = "kilo-gateway";
export const USERSPACE_NAME = "kilo-userspace";

type KubeconfigSource = { readonly configMap: string; readonly key: string } | { readonly hostFile: string };

interface Distribution {
  /** Without one, `kg` uses the pod's own credentials and the `kubernetes` Service. */
  readonly kubeconfig?: KubeconfigSource;
  readonly cniConfigDir: string;
  /** The `name` label of the `kilo` DaemonSet's pods when all run userspace WireGuard. */
  readonly userspacePods: string;
}

export const DISTRIBUTIONS: Readonly<Record<KiloSettings["distribution"], Distribution>> = {
  kubeadm: {
    kubeconfig: { configMap: "kube-proxy", key: "kubeconfig.conf" },
    cniConfigDir: "/etc/cni/net.d",
    userspacePods: NAME,
  },
  k3s: { cniConfigDir: "/etc/cni/net.d", userspacePods: USERSPACE_NAME },
  typhoon: {
    kubeconfig: { configMap: "kubeconfig-in-cluster", key: "kubeconfig" },
    cniConfigDir: "/etc/kubernetes/cni/net.d",
    userspacePods: NAME,
  },
  bootkube: {
    kubeconfig: { hostFile: "/etc/kubernetes/kubeconfig" },
    cniConfigDir: "/etc/kubernetes/cni/net.d",
    userspacePods: NAME,
  },
};

export function kubeconfigSource({ distribution, cni, inClusterConfig }: KiloSettings): KubeconfigSource | undefined {
  return (inClusterConfig ?? CNI_DEFAULTS[cni].inClusterConfig) ? undefined : DISTRIBUTIONS[distribution].kubeconfig;
}
