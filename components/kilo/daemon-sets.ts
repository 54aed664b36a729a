/** Each node runs exactly one of up to three DaemonSets. */
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import {
  daemonSet,
  mergeOptions,
  type NodeSelectorTerm,
  rollOnChange,
  rollOnGeneration,
  Scope,
  type WorkloadOptions,
} from "../common";
import { type Gateway, type KiloSettings, rotationOf } from "./args";
import { cniConfigData } from "./cni";
import { DISTRIBUTIONS, GATEWAY_NAME, NAME, USERSPACE_NAME } from "./flavours";
import { GATEWAY_LABEL, KERNEL_LABEL } from "./nodes";
import { kiloPod } from "./pod";

export const PART_OF = { "app.kubernetes.io/part-of": NAME } as const;

const PUBLIC_KEY_ANNOTATION = "flotilla/wireguard-public-key";

function selector(name: string): Record<string, string> {
  return { "app.kubernetes.io/name": name, ...PART_OF };
}

function rollOnCniConfig(settings: KiloSettings): Record<string, string> {
  return settings.cni === "kilo" ? rollOnChange("cni-config", cniConfigData(settings)) : {};
}

function ordinaryNodes({ gateway, wireguard }: KiloSettings, userspace: boolean): NodeSelectorTerm | undefined {
  const mixed = wireguard === "mixed";
  if (!gateway && !mixed) return undefined;
  return {
    matchFields: gateway && [{ key: "metadata.name", operator: "NotIn", values: [gateway.node] }],
    matchExpressions: mixed ? [{ key: KERNEL_LABEL, operator: userspace ? "In" : "NotIn", values: ["false"] }] : [],
  };
}

function agents(scope: Scope, settings: KiloSettings, name: string, pods: string, userspace: boolean) {
  return daemonSet(scope, {
    name,
    namespace: settings.namespace,
    selector: selector(pods),
    annotations: rollOnCniConfig(settings),
    pod: kiloPod(scope, settings, { gateway: false, userspace }),
    options: [settings],
    requireNodes: ordinaryNodes(settings, userspace),
  });
}

export function mainDaemonSet(scope: Scope, settings: KiloSettings): k8s.apps.v1.DaemonSetArgs {
  const userspace = settings.wireguard === "userspace";
  const pods = userspace ? DISTRIBUTIONS[settings.distribution].userspacePods : NAME;
  return agents(scope, settings, NAME, pods, userspace);
}

/** For the nodes of a mixed cluster that lack the kernel module. */
export function userspaceDaemonSet(scope: Scope, settings: KiloSettings): k8s.apps.v1.DaemonSetArgs {
  return agents(scope, settings, USERSPACE_NAME, USERSPACE_NAME, true);
}

/** The gateway is placed by name, so a selector or affinity could only keep it off its node. */
function withoutPlacement(options: WorkloadOptions): WorkloadOptions {
  return { ...options, nodeSelector: undefined, affinity: undefined, tolerations: undefined };
}

export function gatewayDaemonSet(
  shared: Scope,
  settings: KiloSettings,
  gateway: Gateway,
  publicKey: pulumi.Input<string>,
): k8s.apps.v1.DaemonSetArgs {
  const scope = new Scope(shared.name, NAME, { ...settings, workloadDefaults: {} });
  const userspace = (settings.nodes[gateway.node]?.wireguard ?? settings.wireguard) === "userspace";
  return daemonSet(scope, {
    name: GATEWAY_NAME,
    namespace: settings.namespace,
    selector: selector(GATEWAY_NAME),
    annotations: {
      ...rollOnCniConfig(settings),
      ...(gateway.privateKey === undefined && rollOnGeneration(rotationOf(gateway))),
      // `kg` reads its key once, so a key that changes for any reason must restart it.
      [PUBLIC_KEY_ANNOTATION]: publicKey,
    },
    pod: kiloPod(scope, settings, { gateway: true, userspace }),
    options: [withoutPlacement(mergeOptions(settings.workloadDefaults, settings))],
    requireNodes: {
      matchFields: [{ key: "metadata.name", operator: "In", values: [gateway.node] }],
      matchExpressions: [{ key: GATEWAY_LABEL, operator: "Exists" }],
    },
  });
}
