/** How `kg` finds the API server. */
import { basename, dirname } from "node:path/posix";
import { type Container, fromHost, type Mounted, mergeOptions, mounted, type Scope, type Volume } from "../common";
import type { KiloSettings } from "./args";
import { CNI_DEFAULTS, SYSTEM_NAMESPACE } from "./defaults";
import { DISTRIBUTIONS, type KubeconfigSource } from "./flavours";
import { spansLocations } from "./locations";
import { PRIVILEGED } from "./security";

export const KUBECONFIG_PATH = "/etc/kubernetes/kubeconfig";

const ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** True if the user's variables already lead `kg` past the Service. */
export function namesApiServer(settings: Pick<KiloSettings, "workloadDefaults" | "env">): boolean {
  const { env = [] } = mergeOptions(settings.workloadDefaults, settings);
  return env.some(({ name }) => name === "KUBERNETES_SERVICE_HOST");
}

/** k3s's Service leads to a server's own address, which another location may reach only through the mesh. */
function prefersService(settings: KiloSettings): boolean {
  if (settings.distribution !== "k3s") return CNI_DEFAULTS[settings.cni].inClusterConfig;
  return !spansLocations(settings) || namesApiServer(settings);
}

/** Nothing if `kg` uses the `kubernetes` Service. */
export function kubeconfigSource(settings: KiloSettings): KubeconfigSource | undefined {
  if (settings.inClusterConfig ?? prefersService(settings)) return undefined;
  const { kubeconfig, nodeKubeconfig } = DISTRIBUTIONS[settings.distribution];
  // A pod can mount only the ConfigMaps of its own namespace.
  const usable = kubeconfig && ("hostFile" in kubeconfig || settings.namespace === SYSTEM_NAMESPACE);
  return usable ? kubeconfig : { addressIn: nodeKubeconfig };
}

/** The token is named and not copied, because it expires. A node may keep its files elsewhere, as with --data-dir. */
const WRITE_KUBECONFIG = `set -eu
server=$(sed -n 's|^ *server: *"*\\(https://[^" ]*\\).*|\\1|p' "$1" | head -n 1)
if [ -z "$server" ]; then
  echo "The node's kubeconfig gives no address, so kg will use the kubernetes Service."
  host=$KUBERNETES_SERVICE_HOST
  case $host in *:*) host="[$host]" ;; esac
  server="https://$host:$KUBERNETES_SERVICE_PORT"
fi
cat >${KUBECONFIG_PATH} <<END
apiVersion: v1
kind: Config
clusters: [{ name: own, cluster: { server: "$server", certificate-authority: ${ACCOUNT}/ca.crt } }]
users: [{ name: own, user: { tokenFile: ${ACCOUNT}/token } }]
contexts: [{ name: own, context: { cluster: own, user: own } }]
current-context: own
END
`;

interface KubeconfigParts {
  /** What `kg` mounts. */
  readonly files: readonly Mounted[];
  readonly initContainers: readonly Container[];
  /** Those that only the init container mounts. */
  readonly volumes: readonly Volume[];
}

const VOLUME = "kubeconfig";

function writtenAtStart(scope: Scope, nodeKubeconfig: string): KubeconfigParts {
  const volume = { name: VOLUME, emptyDir: {} };
  const host = { path: dirname(nodeKubeconfig), type: "DirectoryOrCreate", at: "/host", readOnly: true };
  const node = fromHost("node-kubeconfig", host);
  const writer: Container = {
    name: "write-kubeconfig",
    ...scope.image("kilo"),
    command: ["/bin/sh", "-c", WRITE_KUBECONFIG, "sh", `${host.at}/${basename(nodeKubeconfig)}`],
    // SELinux lets no other container read the kubelet's files.
    securityContext: { ...PRIVILEGED, readOnlyRootFilesystem: true },
    volumeMounts: [...mounted(volume, dirname(KUBECONFIG_PATH)).mounts, ...node.mounts],
  };
  return { files: [mounted(volume, dirname(KUBECONFIG_PATH), true)], initContainers: [writer], volumes: [node.volume] };
}

export function kubeconfigParts(scope: Scope, settings: KiloSettings): KubeconfigParts {
  const source = kubeconfigSource(settings);
  const only = (...files: Mounted[]): KubeconfigParts => ({ files, initContainers: [], volumes: [] });
  if (!source) return only();
  if ("addressIn" in source) return writtenAtStart(scope, source.addressIn);
  if ("hostFile" in source)
    return only(fromHost(VOLUME, { path: source.hostFile, type: "File", at: KUBECONFIG_PATH, readOnly: true }));
  const configMap = { name: source.configMap, items: [{ key: source.key, path: basename(KUBECONFIG_PATH) }] };
  return only(mounted({ name: VOLUME, configMap }, dirname(KUBECONFIG_PATH), true));
}
