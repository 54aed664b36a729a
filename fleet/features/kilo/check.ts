import {
  error,
  formatPath,
  isDamaged,
  isDropped,
  type Path,
  type Problem,
  type Problems,
  repeats,
  sortedEntries,
  suggest,
  uniqueBy,
} from "../../../components/common";
import {
  ANNOTATION_PREFIX,
  type Clash,
  checkHandshake,
  checkMember,
  NODE_ANNOTATIONS,
  RouteTable,
} from "../../../components/kilo";
import { clusterPath } from "../../model";
import { checkSecretName } from "../../stack/references";
import { checkApiServer, type Routed } from "./api-server";
import { checkFleetEndpoints } from "./endpoints";
import type { Cluster, Stack } from "./schema";
import { linkedPairs, memberOf } from "./topology";

const DECIDING_LINKS = [["role"], ["network"], ["kilo", "gateway"], ["kilo", "advertise"], ["kilo", "links"]];

/** False if a part that decides the cluster's links was left out. */
function isSure({ dropped }: Stack, name: string): boolean {
  return !isDamaged(dropped, ...DECIDING_LINKS.map((key) => ["clusters", name, ...key]));
}

function* checkNodes(cluster: Cluster): Problems {
  for (const [name, { kilo, annotations }] of sortedEntries(cluster.nodes)) {
    const at = (...rest: Path): Path => clusterPath(cluster, "nodes", name, ...rest);
    if (kilo && !cluster.kilo)
      yield error("no-effect", at("kilo"), "This cluster runs no Kilo.", "Turn it on, or remove this key.");
    for (const key of Object.keys(annotations).filter((each) => cluster.kilo && each.startsWith(ANNOTATION_PREFIX))) {
      const [setting] = Object.entries(NODE_ANNOTATIONS).find(([, each]) => key === ANNOTATION_PREFIX + each) ?? [];
      const path = at("annotations", key);
      yield setting
        ? error(
            "unknown-key",
            path,
            "Kilo silently ignores a bad value here.",
            `Use the node's kilo.${setting}, which is checked.`,
          )
        : error(
            "unknown-key",
            path,
            "Kilo either writes this annotation itself, or does not know it.",
            "Remove this entry.",
          );
    }
  }
}

function checkGateway(stack: Stack, cluster: Cluster): Problem[] {
  const gateway = cluster.kilo?.gateway;
  if (!gateway) return [];
  const { node, privateKeyFrom } = gateway;
  const at = (key: string): Path => clusterPath(cluster, "kilo", "gateway", key);
  const problems = checkSecretName(stack, at("privateKeyFrom"), privateKeyFrom);
  if (Object.hasOwn(cluster.nodes, node)) return problems;
  if (isDropped(stack.dropped, clusterPath(cluster, "nodes", node))) return problems;
  const fix = suggest(node, Object.keys(cluster.nodes), `Add ${node}: {} to nodes.`);
  return [...problems, error("unknown-name", at("node"), `${node} is not among the cluster's nodes.`, fix)];
}

function checkSharedKeys({ clusters }: Stack): Problem[] {
  const secretOf = ({ kilo }: Cluster): string => kilo?.gateway?.privateKeyFrom ?? "";
  return repeats(clusters.filter(secretOf), secretOf).map(([cluster, first]) => {
    const cause = `${first.name} has the same key, and WireGuard tells peers apart by their keys.`;
    return error(
      "duplicate",
      clusterPath(cluster, "kilo", "gateway", "privateKeyFrom"),
      cause,
      "Give each gateway its own.",
    );
  });
}

function checkLinkName(cluster: Cluster, name: string, path: Path, byName: Map<string, Cluster>): Problem[] {
  const other = byName.get(name);
  if (!other) return [error("unknown-name", path, `There is no cluster "${name}".`, suggest(name, byName.keys()))];
  if (other.retire) return [];
  if (other === cluster)
    return [error("invalid-value", path, "A cluster cannot be linked with itself.", "Remove this entry.")];
  const lacking = [cluster, other].find(({ kilo }) => !kilo?.gateway);
  if (lacking) {
    const cause = `${lacking.name} has no gateway, so ${cluster.name} and ${name} cannot be linked.`;
    return [error("missing-key", path, cause, "Give it a kilo.gateway.")];
  }
  if (cluster.role !== "hub" && other.role !== "hub") {
    const cause = `${cluster.name} and ${name} are in different groups, and one stack must hold both ends of a link.`;
    return cluster.group === other.group
      ? []
      : [error("conflict", path, cause, "Put both into one group, or remove this entry.")];
  }
  return [error("no-effect", path, "The hub is linked with every spoke that has a gateway.", "Remove this entry.")];
}

function checkLinkNames(stack: Stack): Problem[] {
  const { clusters } = stack;
  const byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
  return clusters.flatMap((cluster) =>
    (cluster.kilo?.links ?? []).flatMap((name, index) => {
      if (!isSure(stack, name) || !isSure(stack, cluster.name)) return [];
      return checkLinkName(cluster, name, clusterPath(cluster, "kilo", "links", index), byName);
    }),
  );
}

function checkIdleGateways(stack: Stack, pairs: readonly Cluster[][]): Problem[] {
  const { clusters, hub } = stack;
  if (!hub || hub.kilo?.gateway || !isSure(stack, hub.name)) return [];
  const linked = new Set(pairs.flat());
  return clusters
    .filter((each) => each.kilo?.gateway && !linked.has(each) && isSure(stack, each.name))
    .filter(({ kilo }) => Object.keys(kilo?.peers ?? {}).length === 0 && kilo?.links.length === 0)
    .map((spoke) =>
      error(
        "no-effect",
        clusterPath(spoke, "kilo", "gateway"),
        `This gateway leads nowhere: the hub, ${hub.name}, has none to link ${spoke.name} with.`,
        `Add ${formatPath(clusterPath(hub, "kilo", "gateway"))}, or remove this one.`,
      ),
    );
}

function checkLinks(pairs: readonly (readonly [Routed, Routed])[]): Problem[] {
  const receive = (own: Routed, other: Routed): Clash[] =>
    other.settings.gateway ? own.table.link(other, other.settings.gateway) : [];
  const clashes = pairs.toReversed().flatMap(([near, far]) => [...receive(far, near), ...receive(near, far)]);
  // Both ends of a link may see the same overlap. The hub's view is kept, since it points at the spoke's line.
  const sides = ({ path, other }: Clash): string => [path, other].map(formatPath).sort().join(" ");
  const handshakes = pairs.flatMap(([near, far]) => checkHandshake(near, far));
  return [...uniqueBy(handshakes, ({ path }) => formatPath(path)), ...uniqueBy(clashes, sides)];
}

export function checkMesh(stack: Stack): Problem[] {
  const members = new Map<Cluster | undefined, Routed>();
  for (const member of stack.clusters.flatMap((cluster) => memberOf(cluster) ?? [])) {
    members.set(member.cluster, { ...member, table: new RouteTable(member) });
  }
  const sure = ({ name }: Cluster): boolean => isSure(stack, name);
  const pairs = linkedPairs(stack);
  // Two clusters with one id are refused elsewhere.
  const checkable = pairs.filter(([near, far]) => sure(near) && sure(far) && near.id !== far.id);
  // This fills the route tables, which the check of `apiServer` then reads.
  const ofLinks = checkLinks(checkable.map((pair) => pair.map((each) => members.get(each)) as [Routed, Routed]));
  const gatewayLost = ({ cluster, settings }: Routed): boolean => !sure(cluster) && !settings.gateway;
  const problems = [
    ...[...members.values()].flatMap((each) => (gatewayLost(each) ? [] : checkMember(each, each.table))),
    ...stack.clusters.flatMap((cluster) => [
      ...(cluster.kilo || sure(cluster) ? checkNodes(cluster) : []),
      ...checkGateway(stack, cluster),
    ]),
    ...checkSharedKeys(stack),
    ...checkLinkNames(stack),
    ...checkIdleGateways(stack, pairs),
    ...ofLinks,
    ...stack.clusters
      .filter((cluster) => stack.hub && sure(stack.hub) && sure(cluster))
      .flatMap((cluster) => checkApiServer(cluster, members.get(cluster), members.get(stack.hub))),
  ];
  return [...problems, ...checkFleetEndpoints([...members.values()], problems)];
}
