import type * as k8s from "@pulumi/kubernetes";
import {
  type Container,
  daemonSet,
  deepMerge,
  mergeOptions,
  type Pod,
  type Scope,
  variables,
  type Workload,
  type WorkloadOptions,
} from "../common";
import { defaultAffinity, hasDefaultAffinity } from "./affinity";
import { type Daemon, type DaemonOptions, DEFAULT_MPS, type Settings } from "./args";
import { CONFIG_FILE, configManagers, configStorage } from "./config-manager";
import { ownRuntimeClass, TOLERATIONS } from "./deployed";
import { accountName, identityOf, namespaceOf, PROGRAMS } from "./names";
import { PRIVILEGED, PROGRAM_OF } from "./programs";
import { identityFor } from "./security";
import { MPS_LABEL, type Usage } from "./usage";
import { writesFileByDefault } from "./versions";

/** Mounts the daemon's shared memory on the node, where GPU pods find it. */
function mountShm(scope: Scope, { resources }: WorkloadOptions): Container {
  return {
    name: `${PROGRAMS.mps}-mounts`,
    ...scope.image("devicePlugin"),
    command: [PROGRAMS.mps, "mount-shm"],
    volumeMounts: [{ name: "mps-root", mountPath: "/mps", mountPropagation: "Bidirectional" }],
    resources,
    securityContext: PRIVILEGED,
  };
}

function podOf(scope: Scope, settings: Settings, usage: Usage, daemon: Daemon, own: DaemonOptions): Pod {
  const user = mergeOptions(scope.settings.workloadDefaults, settings, own);
  const command = PROGRAMS[daemon];
  const image = scope.image("devicePlugin");
  const program = PROGRAM_OF[daemon](settings, usage, user.securityContext ?? {});
  const storage = [...program.storage, ...(usage.configs ? configStorage(settings) : [])];
  // The variable would override a config that asks for the file. With such a config, the file's folder is mounted.
  const needsTelling = daemon === "gfd" && !usage.featureFile && writesFileByDefault(scope.settings.images);
  const main: Container = {
    name: `${command}-ctr`,
    ...image,
    command: [command],
    env: [
      ...program.env,
      ...variables({
        CONFIG_FILE: usage.configs ? CONFIG_FILE : undefined,
        GFD_USE_NODE_FEATURE_API: needsTelling ? "true" : undefined,
      }),
    ],
    volumeMounts: storage.flatMap(({ mounts }) => mounts),
    securityContext: program.securityContext,
  };
  const securityContext = { ...program.securityContext, ...user.securityContext };
  const managers = usage.configs ? configManagers(settings, image, { command, securityContext }) : undefined;
  const identity = identityFor(settings, scope.settings.workloadDefaults, usage, daemon);
  const identified = (container: Container): Container => ({
    ...container,
    securityContext: deepMerge<Container["securityContext"]>(identity, container.securityContext),
  });
  const hostNetwork = own.hostNetwork ?? settings.hostNetwork;
  const hostPID = daemon === "mps" && (settings.mps ?? DEFAULT_MPS).hostPID;
  return {
    serviceAccountName: accountName(settings, daemon),
    automountServiceAccountToken: usage.configs || daemon === "gfd",
    priorityClassName: "system-node-critical",
    ...(hostNetwork && { hostNetwork, dnsPolicy: "ClusterFirstWithHostNet" }),
    // The sidecar must see the program's process. Kubernetes allows one of these two.
    ...(hostPID ? { hostPID } : managers && { shareProcessNamespace: true }),
    initContainers: [...(daemon === "mps" ? [mountShm(scope, user)] : []), ...(managers ? [managers.init] : [])].map(
      identified,
    ),
    containers: (managers ? [managers.sidecar, main] : [main]).map(identified),
    volumes: storage.map(({ volume }) => volume),
    tolerations: TOLERATIONS,
  };
}

/** `annotations` roll the pods. */
export function daemonSetOf(
  scope: Scope,
  settings: Settings,
  usage: Usage,
  daemon: Daemon,
  annotations: Record<string, string>,
): k8s.apps.v1.DaemonSetArgs {
  const own = settings[daemon] || {};
  const { name, selector, labels } = identityOf(settings, daemon);
  const main = `${PROGRAMS[daemon]}-ctr`;
  const strategy = own.updateStrategy ?? settings.updateStrategy;
  const workload: Workload = {
    name,
    namespace: namespaceOf(settings),
    selector,
    annotations: { "kubectl.kubernetes.io/default-container": main, ...annotations },
    // With OnDelete, the provider would wait until somebody had deleted every old pod.
    ownAnnotations: strategy === "OnDelete" ? { "pulumi.com/skipAwait": "true" } : {},
    pod: podOf(scope, settings, usage, daemon, own),
    mainContainers: [main],
    options: [
      hasDefaultAffinity(settings, daemon) ? defaultAffinity(scope.settings.workloadDefaults) : undefined,
      { runtimeClassName: ownRuntimeClass(settings) },
      settings,
      own,
      { labels, nodeSelector: daemon === "mps" ? { [MPS_LABEL]: "true" } : undefined },
    ],
  };
  return daemonSet(scope, workload, strategy);
}
