/** What only a live Node shows. Each finding completes "The node ...". */
import { valueAt } from "../common";
import { overlap, rangeOf } from "./addresses";
import type { Gateway, KiloSettings } from "./args";
import { ANNOTATION_PREFIX, NODE_ANNOTATIONS } from "./nodes";

export const FLANNEL_BACKEND = "flannel.alpha.coreos.com/backend-type";

export const COMPARE_NODES = "Compare the stack with: kubectl --context CONTEXT get nodes --output yaml";

export function podRangeOf(node: unknown): string | undefined {
  return valueAt(node, ["spec", "podCIDR"]) as string | undefined;
}

/** Flotilla's own annotations follow the stack, so only those that somebody else has set can be in the way. */
function foreignAnnotation(node: unknown, key: string): unknown {
  const entries = (valueAt(node, ["metadata", "managedFields"]) ?? []) as readonly { manager: string }[];
  const owners = entries.filter((entry) => valueAt(entry, ["fieldsV1", "f:metadata", "f:annotations", `f:${key}`]));
  const ours = owners.length > 0 && owners.every(({ manager }) => manager.startsWith("flotilla/"));
  return ours ? undefined : valueAt(node, ["metadata", "annotations", key]);
}

/** An annotation from an earlier installation that would take the links away from the gateway. */
function leftover(
  { listenPort, nodes }: KiloSettings,
  gateway: Gateway,
  name: string,
  node: unknown,
): string | undefined {
  const harmful: Partial<Record<keyof typeof NODE_ANNOTATIONS, (value: string) => boolean>> = {
    location: (value) => value !== "",
    leader: () => name !== gateway.node,
    endpoint: (value) => name === gateway.node && !value.endsWith(`:${listenPort}`),
    internalIp: (value) => ["", "-"].includes(value) && Object.keys(nodes).length > 1,
  };
  for (const [setting, isHarmful] of Object.entries(harmful)) {
    const key = ANNOTATION_PREFIX + NODE_ANNOTATIONS[setting as keyof typeof harmful];
    const value = foreignAnnotation(node, key);
    if (typeof value === "string" && isHarmful(value)) return key;
  }
  return undefined;
}

/** A fault that only the live node shows. With it, Kilo's pods would run but carry no traffic. */
export function faultOfNode(settings: KiloSettings, name: string, node: unknown): string | undefined {
  const { gateway, cni, network } = settings;
  const backend = valueAt(node, ["metadata", "annotations", FLANNEL_BACKEND]);
  if (cni === "flannel" && backend !== undefined && backend !== "vxlan") {
    return `runs Flannel's ${backend} backend, while Kilo works with vxlan alone`;
  }
  if (!gateway) return undefined;
  const pods = podRangeOf(node);
  if (pods && network.podCidr && !pods.includes(":")) {
    if (!overlap(rangeOf(pods), rangeOf(network.podCidr))) return `has its pods in ${pods}, outside network.podCidr`;
  }
  const key = leftover(settings, gateway, name, node);
  return key && `has the annotation ${key}, which would break the gateway's links until it is removed`;
}
