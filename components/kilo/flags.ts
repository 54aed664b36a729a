import { isOlderThan, type Use } from "../common";
import type { KiloSettings } from "./args";
import { CNI_DEFAULTS, KUBELET_ADDRESS } from "./defaults";
import { KUBECONFIG_PATH, kubeconfigSource } from "./kubeconfig";

/** No node has this label, so region labels cannot split a cluster that must be one location. */
const UNUSED_LABEL = "flotilla/one-location";

interface Flag {
  readonly name: string;
  /** The first version of Kilo that has it. */
  readonly since: string;
  readonly value: string | number | boolean | undefined;
  /** Nobody asked for what it does, and an older Kilo works without it as its own manifests do. */
  readonly spare?: boolean;
  /** The setting that asks for it. */
  readonly key?: keyof KiloSettings;
}

function allFlags(settings: KiloSettings, userspace: boolean): Flag[] {
  const { cni, network, metrics, internalCidrs, mtu, prioritisePrivateAddresses, iptablesForwardRules, cleanUp } =
    settings;
  const ownsNetwork = cni === "kilo";
  const internal = internalCidrs?.join(",") ?? (ownsNetwork ? undefined : KUBELET_ADDRESS);
  return [
    { name: "kubeconfig", since: "0.1.0", value: kubeconfigSource(settings) && KUBECONFIG_PATH },
    { name: "hostname", since: "0.1.0", value: "$(NODE_NAME)" },
    { name: "cni", since: "0.1.0", value: ownsNetwork },
    { name: "compatibility", since: "0.1.0", value: ownsNetwork ? undefined : cni },
    { name: "local", since: "0.1.0", value: ownsNetwork },
    { name: "internal-cidr", since: "0.7.0", value: internal, spare: !internalCidrs, key: "internalCidrs" },
    { name: "encapsulate", since: "0.1.0", value: settings.encapsulate ?? CNI_DEFAULTS[cni].encapsulate },
    { name: "mesh-granularity", since: "0.1.0", value: settings.granularity },
    { name: "topology-label", since: "0.2.0", value: settings.gateway ? UNUSED_LABEL : settings.topologyLabel },
    { name: "subnet", since: "0.1.0", value: network.wireguardCidr },
    // It only saves packets to Services from being masqueraded.
    { name: "service-cidr", since: "0.6.0", value: network.serviceCidr, spare: true },
    { name: "interface", since: "0.1.0", value: settings.interface },
    { name: "create-interface", since: "0.2.0", value: !userspace },
    { name: "port", since: "0.1.0", value: settings.listenPort },
    // `auto` is the default, so writing it out restarts nothing.
    { name: "mtu", since: "0.4.0", value: mtu === "auto" ? undefined : mtu, key: "mtu" },
    {
      name: "prioritise-private-addresses",
      since: "0.4.0",
      value: prioritisePrivateAddresses,
      spare: !prioritisePrivateAddresses,
      key: "prioritisePrivateAddresses",
    },
    {
      name: "iptables-forward-rules",
      since: "0.4.0",
      value: iptablesForwardRules,
      spare: !iptablesForwardRules,
      key: "iptablesForwardRules",
    },
    { name: "resync-period", since: "0.2.0", value: `${settings.resyncSeconds}s` },
    { name: "clean-up", since: "0.6.0", value: cleanUp, spare: cleanUp, key: "cleanUp" },
    {
      name: "clean-up-interface",
      since: "0.1.0",
      value: settings.cleanUpInterface ?? CNI_DEFAULTS[cni].cleanUpInterface,
    },
    { name: "listen", since: "0.1.0", value: `${metrics.loopbackOnly ? "127.0.0.1" : "$(NODE_IP)"}:${metrics.port}` },
    { name: "log-level", since: "0.1.0", value: settings.logLevel },
  ];
}

function givenFlags(settings: KiloSettings, userspace: boolean): Flag[] {
  return allFlags(settings, userspace).filter(
    ({ value, spare, since }) => value !== undefined && !(spare && isOlderThan(settings.images, "kilo", since)),
  );
}

/** `kg`'s command line. It holds nothing of other clusters, so a new link restarts no pod. */
export function kgFlags(settings: KiloSettings, userspace: boolean): string[] {
  return givenFlags(settings, userspace).map(({ name, value }) => `--${name}=${value}`);
}

export function flagUses(settings: KiloSettings): Use[] {
  return givenFlags(settings, false).map(({ name, since, spare, key }) => ({
    what: `the flag --${name}`,
    since,
    without: key && !spare ? `remove ${key}` : undefined,
  }));
}
