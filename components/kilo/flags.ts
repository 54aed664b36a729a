import type { KiloSettings } from "./args";
import { CNI_DEFAULTS } from "./defaults";
import { kubeconfigSource } from "./flavours";

export const KUBECONFIG_PATH = "/etc/kubernetes/kubeconfig";

/** No node has this label, so region labels cannot split a cluster that must be one location. */
const UNUSED_LABEL = "flotilla/one-location";

/** `kg`'s command line. It holds nothing of other clusters, so a new link restarts no pod. */
export function kgFlags(settings: KiloSettings, userspace: boolean): string[] {
  const { cni, network, metrics } = settings;
  const ownsNetwork = cni === "kilo";
  const flags = {
    kubeconfig: kubeconfigSource(settings) && KUBECONFIG_PATH,
    hostname: "$(NODE_NAME)",
    cni: ownsNetwork,
    compatibility: ownsNetwork ? undefined : cni,
    local: ownsNetwork,
    "internal-cidr": settings.internalCidrs?.join(",") ?? (ownsNetwork ? undefined : "$(NODE_IP)/32"),
    encapsulate: settings.encapsulate ?? CNI_DEFAULTS[cni].encapsulate,
    "mesh-granularity": settings.granularity,
    "topology-label": settings.gateway ? UNUSED_LABEL : settings.topologyLabel,
    subnet: network.wireguardCidr,
    "service-cidr": network.serviceCidr,
    interface: settings.interface,
    "create-interface": !userspace,
    port: settings.listenPort,
    mtu: settings.mtu,
    "prioritise-private-addresses": settings.prioritisePrivateAddresses,
    "iptables-forward-rules": settings.iptablesForwardRules,
    "resync-period": `${settings.resyncSeconds}s`,
    "clean-up": settings.cleanUp,
    "clean-up-interface": settings.cleanUpInterface ?? CNI_DEFAULTS[cni].cleanUpInterface,
    listen: `${metrics.loopbackOnly ? "127.0.0.1" : "$(NODE_IP)"}:${metrics.port}`,
    "log-level": settings.logLevel,
  };
  return Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
}
