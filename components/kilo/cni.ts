/** Kilo as the pod network. */
import type { Container, Scope, Volume, VolumeMount } from "../common";
import type { KiloSettings } from "./args";
import { DISTRIBUTIONS, NAME } from "./flavours";

const CONFIG_KEY = "cni-conf.json";
const DEFAULT_MTU = 1420;

/** `kg` fills in each node's pod range. */
export function cniConfigData({ mtu }: KiloSettings): Record<string, string> {
  const bridge = {
    name: "kubernetes",
    type: "bridge",
    bridge: "kube-bridge",
    isDefaultGateway: true,
    forceAddress: true,
    mtu: typeof mtu === "number" ? mtu : DEFAULT_MTU,
    ipam: { type: "host-local" },
  };
  const portmap = { type: "portmap", snat: true, capabilities: { portMappings: true } };
  return { [CONFIG_KEY]: JSON.stringify({ cniVersion: "0.4.0", name: NAME, plugins: [bridge, portmap] }, null, 2) };
}

/** Each file is copied and then renamed, since the runtime may be using it. Other CNI configs are renamed, not deleted. */
const INSTALL = `set -eu
cd /opt/cni/bin
for plugin in *; do
  cp "$plugin" "/host/opt/cni/bin/.$plugin.new"
  mv "/host/opt/cni/bin/.$plugin.new" "/host/opt/cni/bin/$plugin"
done
cd /host/etc/cni/net.d
printf '%s\\n' "$CNI_NETWORK_CONFIG" >.kilo.new
mv .kilo.new 10-kilo.conflist
for file in *.conf *.conflist *.json; do
  if [ -f "$file" ] && [ "$file" != 10-kilo.conflist ]; then mv "./$file" "./$file.disabled-by-kilo"; fi
done
`;

export const CNI_CONFIG_MOUNT: VolumeMount = { name: "cni-conf-dir", mountPath: "/etc/cni/net.d" };

export function cniVolumes({ distribution }: KiloSettings): Volume[] {
  return [
    { name: "cni-bin-dir", hostPath: { path: "/opt/cni/bin", type: "DirectoryOrCreate" } },
    { name: "cni-conf-dir", hostPath: { path: DISTRIBUTIONS[distribution].cniConfigDir, type: "DirectoryOrCreate" } },
  ];
}

export function cniInstaller(scope: Scope): Container {
  return {
    name: "install-cni",
    ...scope.image("kilo"),
    command: ["/bin/sh", "-c", INSTALL],
    env: [{ name: "CNI_NETWORK_CONFIG", valueFrom: { configMapKeyRef: { name: NAME, key: CONFIG_KEY } } }],
    securityContext: {
      runAsUser: 0,
      runAsNonRoot: false,
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
    },
    volumeMounts: [
      { name: "cni-bin-dir", mountPath: "/host/opt/cni/bin" },
      { name: "cni-conf-dir", mountPath: "/host/etc/cni/net.d" },
    ],
  };
}
