/** What the preflight finds beyond the objects that Kilo's requirements name. */
import { count, error, MANAGED_BY, type Problem, STACK_ANNOTATION } from "../../../components/common";
import {
  ANNOTATION_PREFIX,
  COMPARE_NODES,
  FLANNEL_BACKEND,
  faultOfNode,
  kubeconfigSource,
  labelledLocations,
  NODE_ANNOTATIONS,
  namesApiServer,
  PART_OF,
  podRangeOf,
  warning,
} from "../../../components/kilo";
import { type LiveObject, withLabels } from "../../live/client";
import { aimedAt } from "../../live/requirements";
import type { Server } from "../feature";
import type { Cluster, Stack } from "./schema";
import { type FleetMember, memberOf } from "./topology";

const LOCATION = ANNOTATION_PREFIX + NODE_ANNOTATIONS.location;

/** Names the first of these nodes, and counts the rest. */
function describeNodes({ name }: Cluster, nodes: readonly LiveObject[]): string {
  const more = nodes.length > 1 ? ` (and ${count(nodes.length - 1, "more node")})` : "";
  return `On cluster ${name}, Node ${nodes[0]?.metadata.name}${more}`;
}

function isDeclared({ nodes }: Cluster, node: LiveObject): boolean {
  return Object.hasOwn(nodes, node.metadata.name);
}

/** The mesh can do without a node that the stack does not name, but not without all. */
function checkPodRanges({ cluster, place }: FleetMember, nodes: readonly LiveObject[]): Problem[] {
  const lacking = nodes.filter((node) => !podRangeOf(node));
  if (lacking.length === 0) return [];
  const declared = lacking.filter((node) => isDeclared(cluster, node));
  const [first] = declared;
  const cause = `${describeNodes(cluster, first ? declared : lacking)} has no spec.podCIDR, and Kilo leaves such a node out of the mesh.`;
  const fix = "Start kube-controller-manager with --allocate-node-cidrs=true and --cluster-cidr.";
  if (first) return [error("unmet-requirement", place(["nodes", first.metadata.name]), cause, fix)];
  return lacking.length === nodes.length
    ? [error("unmet-requirement", place([]), cause, fix)]
    : [warning("kilo-undeclared-node", place([]), cause, fix)];
}

/** Only a warning, because the annotation outlives Flannel. */
function checkFlannel({ cluster, settings, place }: FleetMember, nodes: readonly LiveObject[]): Problem[] {
  const marked = nodes.filter(({ metadata }) => metadata.annotations?.[FLANNEL_BACKEND] !== undefined);
  if (settings.cni !== "kilo" || marked.length === 0) return [];
  const [runner, stop] =
    settings.distribution === "k3s"
      ? ["k3s still runs Flannel", "Start each k3s server with --flannel-backend=none"]
      : ["Flannel still runs", "Remove Flannel"];
  const cause = `${describeNodes(cluster, marked)} has Flannel's annotation. If ${runner}, pods stay on its network while Kilo acts as the pod network.`;
  const fix = `${stop}. Once it is gone, run: kubectl --context CONTEXT annotate nodes --all ${FLANNEL_BACKEND}-`;
  return [warning("kilo-flannel-still-runs", place(["cni"]), cause, aimedAt(cluster, fix))];
}

/** Kilo runs on every node, and its requirements cover the declared ones alone. */
function checkUndeclared({ cluster, settings, place }: FleetMember, nodes: readonly LiveObject[]): Problem[] {
  const faultOf = (node: LiveObject): string | undefined => faultOfNode(settings, node.metadata.name, node);
  const unfit = nodes.filter((node) => !isDeclared(cluster, node) && faultOf(node));
  const [first] = unfit;
  if (!first) return [];
  const cause = `${describeNodes(cluster, unfit)} ${faultOf(first)}.`;
  return [warning("kilo-undeclared-node", place([]), cause, aimedAt(cluster, COMPARE_NODES))];
}

/** Locations that the stack does not show. Whoever sets `inClusterConfig` has made the choice already. */
function checkApiRoute({ cluster, settings, place }: FleetMember, nodes: readonly LiveObject[]): Problem[] {
  const { distribution, gateway, inClusterConfig } = settings;
  if (distribution !== "k3s" || gateway || inClusterConfig || kubeconfigSource(settings) || namesApiServer(settings))
    return [];
  const locationOf = ({ metadata: { name, labels, annotations } }: LiveObject): string =>
    settings.nodes[name]?.location ??
    annotations?.[LOCATION] ??
    labelledLocations(settings, [{ ...labels, ...cluster.nodes[name]?.labels }])[0] ??
    "";
  const locations = new Set(nodes.map(locationOf));
  if (locations.size < 2) return [];
  const cause = `The nodes of ${cluster.name} are in ${locations.size} locations. kg dials the kubernetes Service, which a remote node may reach only through the mesh that kg has yet to build.`;
  const fix = "Set kilo.inClusterConfig: false, so that it dials the address that each node's kubelet uses.";
  return [warning("kilo-api-through-mesh", place([]), cause, fix)];
}

function checkMove(
  stack: Stack,
  { cluster, settings, place }: FleetMember,
  daemonSets: readonly LiveObject[],
): Problem[] {
  const old = daemonSets.find(
    ({ metadata }) =>
      metadata.annotations?.[STACK_ANNOTATION] === stack.name && metadata.namespace !== settings.namespace,
  );
  if (!old) return [];
  const lost = settings.cni === "kilo" ? "pods have no network between nodes" : "its tunnels are down";
  const cause = `On cluster ${cluster.name}, Kilo moves from ${old.metadata.namespace} to ${settings.namespace}. All its pods stop before the new ones start, and meanwhile ${lost}.`;
  const fix = `Choose a quiet time, or set kilo.namespace: ${old.metadata.namespace}. The keys stay the same.`;
  return [warning("kilo-namespace-moves", place(["namespace"]), cause, fix)];
}

export async function checkServer(stack: Stack, cluster: Cluster, { client }: Server): Promise<Problem[]> {
  const member = memberOf(cluster);
  if (!member) return [];
  const [nodes, daemonSets] = await Promise.all([
    client.list({ apiVersion: "v1", kind: "Node" }),
    client.list({ apiVersion: "apps/v1", kind: "DaemonSet" }, withLabels({ ...MANAGED_BY, ...PART_OF }), {
      metadataOnly: true,
    }),
  ]);
  const linux = nodes.filter(({ metadata }) => (metadata.labels?.["kubernetes.io/os"] ?? "linux") === "linux");
  return [
    ...[checkPodRanges, checkFlannel, checkUndeclared, checkApiRoute].flatMap((check) => check(member, linux)),
    ...checkMove(stack, member, daemonSets),
  ];
}
