import { error, formatPath, type Problem, type Problems, sortedEntries, under } from "../common";
import { overlap } from "./addresses";
import type { Gateway, KiloSettings } from "./args";
import { CNI_DEFAULTS } from "./defaults";
import { checkDoubts } from "./doubts";
import { checkLinkEndpoints, checkOwnEndpoints } from "./endpoints";
import { areApart, locationOf } from "./locations";
import { checkNamespace } from "./namespace";
import { advertises } from "./peers";
import { describeRange, locationRanges, type Member, ownRanges, RouteTable } from "./routes";
import { checkSecurity } from "./security";
import { checkVersions } from "./versions";
import { warning } from "./warnings";

const REMOVE = "Remove this key.";
const REMOVE_OR_GATEWAY = "Remove this key, or the gateway.";
const REMOVE_OR_ENDPOINT = "Remove this key, or give it an endpoint.";
const ONE_LOCATION = "A cluster with a gateway must be one location: its peers know no other leader's key.";

function* checkOptions(settings: KiloSettings): Problems {
  const { cni, gateway, metrics, cleanUp } = settings;
  if (settings.iptablesForwardRules && cni !== "kilo")
    yield error("no-effect", ["iptablesForwardRules"], "Kilo adds these rules only where it is the CNI.", REMOVE);
  if (settings.encapsulate === "never" && cni !== "kilo") {
    const cause = `Nodes reach their leader through ${cni}'s overlay, which "never" would bypass.`;
    yield error("conflict", ["encapsulate"], cause, `Use ${CNI_DEFAULTS[cni].encapsulate}.`);
  }
  if (metrics.podMonitor && metrics.loopbackOnly) {
    const cause = "Prometheus cannot scrape a port on the node's loopback.";
    yield error("conflict", ["metrics", "podMonitor"], cause, "Remove metrics.loopbackOnly, or the PodMonitor.");
  }
  if (!cleanUp && (gateway || Object.keys(settings.peers).length > 0)) {
    const cause = "A restarted kg does not take over its old routes, so those of a removed peer would stay for good.";
    yield error("conflict", ["cleanUp"], cause, REMOVE);
  }
  if (!cleanUp && settings.cleanUpInterface)
    yield error("no-effect", ["cleanUpInterface"], "This is a part of cleanUp, which is off.", "Remove it.");
  if (settings.advertise && !gateway) {
    const cause = "Only a cluster with a gateway advertises anything.";
    yield error("no-effect", ["advertise"], cause, "Add a gateway, or remove this key.");
  }
  if (settings.topologyLabel && settings.granularity === "full") {
    const cause = "With granularity: full, every node is a location of its own.";
    yield error("no-effect", ["topologyLabel"], cause, "Remove one of the two.");
  }
}

function checkLogLevel({ logLevel, gateway }: KiloSettings): Problem[] {
  if (logLevel !== "debug" && logLevel !== "all") return [];
  const cause = "At this level kg prints the node's private key.";
  return gateway
    ? [error("misplaced-secret", ["logLevel"], `${cause} The gateway's key gives access to every link.`, "Use info.")]
    : [warning("kilo-key-in-log", ["logLevel"], cause, "Go back to info when you are done.")];
}

function* checkNodes({ nodes, wireguard, granularity }: KiloSettings): Problems {
  for (const [name, node] of sortedEntries(nodes)) {
    if (node.wireguard && wireguard !== "mixed") {
      const fix = "Set the cluster's kilo.wireguard to mixed, or remove this key.";
      yield error(
        "conflict",
        ["nodes", name, "wireguard"],
        `All nodes of this cluster run ${wireguard} WireGuard.`,
        fix,
      );
    }
    for (const key of ["location", "leader"] as const) {
      if (node[key] && granularity === "full")
        yield error(
          "no-effect",
          ["nodes", name, key],
          "With granularity: full, every node leads a location of its own.",
          REMOVE,
        );
    }
  }
}

function* checkGateway(settings: KiloSettings, gateway: Gateway): Problems {
  const { network } = settings;
  const installed = "Add it, as the cluster was installed.";
  const free = "Add a free one, such as 10.4.1.0/24, that no other cluster has.";
  for (const key of ["podCidr", "serviceCidr", "wireguardCidr"] as const) {
    const cause = "A cluster with a gateway needs this range, and it is missing.";
    if (network[key] === undefined)
      yield error("missing-key", ["network", key], cause, key === "wireguardCidr" ? free : installed);
  }
  if (advertises(settings, "nodes") && !network.nodeCidrs?.length) {
    const cause = 'The cluster advertises "nodes", but names no range for them.';
    yield error("missing-key", ["network", "nodeCidrs"], cause, "Add the ranges of the nodes' private addresses.");
  }
  if (settings.granularity === "full") yield error("conflict", ["granularity"], ONE_LOCATION, REMOVE_OR_GATEWAY);
  if (settings.topologyLabel) yield error("conflict", ["topologyLabel"], ONE_LOCATION, REMOVE_OR_GATEWAY);
  if (gateway.keepalive === 0 && gateway.endpoint === undefined) {
    const cause = "Nobody can dial a gateway with no endpoint, so only its keepalives hold its links open.";
    yield error("no-route", ["gateway", "keepalive"], cause, REMOVE_OR_ENDPOINT);
  }
  yield* under(["nodes"], checkNodesOfGateway(settings, gateway));
}

function* checkNodesOfGateway({ nodes }: KiloSettings, gateway: Gateway): Problems {
  const several = Object.keys({ ...nodes, [gateway.node]: {} }).length > 1;
  const own = nodes[gateway.node];
  for (const key of ["endpoint", "keepalive"] as const) {
    const cause = "This node is the gateway, which has a setting of its own for this.";
    if (own?.[key] !== undefined) yield error("conflict", [gateway.node, key], cause, `Move it to gateway.${key}.`);
  }
  if (own?.leader === false) yield error("conflict", [gateway.node, "leader"], "The gateway always leads.", REMOVE);
  for (const [name, node] of sortedEntries(nodes)) {
    if (node.location !== undefined) yield error("conflict", [name, "location"], ONE_LOCATION, REMOVE_OR_GATEWAY);
    if (node.internalIp === "none" && several) {
      const cause = `A node with no private address is a location of its own. ${ONE_LOCATION}`;
      yield error("conflict", [name, "internalIp"], cause, "Give its address on the network that the nodes share.");
    }
    if (node.leader && name !== gateway.node) {
      const cause = `Only the gateway, ${gateway.node}, has the key that the cluster's peers know.`;
      yield error("conflict", [name, "leader"], cause, "Remove this key. A gateway has no fail-over.");
    }
  }
}

const SILENT_GATEWAY = "A gateway without keepalives forgets the address of such a peer whenever a Peer is added.";

function* checkPeers({ peers, gateway }: KiloSettings): Problems {
  for (const [name, { endpoint, keepalive }] of sortedEntries(peers)) {
    if (endpoint !== undefined) continue;
    if (keepalive === 0) {
      const cause = "With no endpoint and no keepalive, Kilo drops this peer's address at every resync.";
      yield error("no-route", ["peers", name, "keepalive"], cause, REMOVE_OR_ENDPOINT);
    }
    if (gateway && gateway.endpoint === undefined) {
      const cause = `Neither ${name} nor the gateway has an endpoint, so nobody can start a handshake.`;
      yield error("no-route", ["peers", name, "endpoint"], cause, "Give one of them an endpoint.");
    }
    if (gateway?.endpoint && gateway.keepalive === 0)
      yield error("no-route", ["gateway", "keepalive"], `The peer ${name} has no endpoint. ${SILENT_GATEWAY}`, REMOVE);
  }
}

function* checkOwnRanges(member: Member): Problems {
  const { nodes, network } = member.settings;
  const own = ownRanges(member);
  const behind = locationRanges(member);
  const pairs = [
    ...own.map((range, index) => [range, own.slice(index + 1).find((other) => overlap(range, other))] as const),
    ...behind.map((range, index) => {
      const elsewhere = behind.slice(0, index).filter(({ node }) => areApart(member, node, range.node));
      const others = [...own.filter(({ kind }) => kind !== "nodes"), ...elsewhere];
      return [range, others.find((other) => overlap(range, other))] as const;
    }),
  ];
  const subnet = own.find(({ kind }) => kind === "wireguard");
  const locations = Math.max(2, new Set(Object.keys(nodes).map((node) => locationOf(member, node))).size);
  for (const [range, other] of pairs) {
    const subject = range === subnet && !network.wireguardCidr ? `Kilo's default, ${range.text},` : range.text;
    if (other)
      yield error("overlap", range.path, `${subject} overlaps ${describeRange(other)}.`, "Give each its own range.");
  }
  if (subnet && subnet.last - subnet.first - 1 < locations) {
    const cause = `${subnet.text} is too small: each location takes an address, and the first and the last are reserved.`;
    yield error("invalid-value", subnet.path, cause, "Use a larger range, such as a /24.");
  }
}

/** Every problem within one cluster. */
export function checkMember(member: Member, table = new RouteTable(member)): Problem[] {
  const { settings, place } = member;
  return [
    ...under(place, [...checkOptions(settings), ...checkNamespace(settings), ...checkNodes(settings)]),
    ...under(place, [...checkSecurity(settings), ...checkLogLevel(settings), ...checkVersions(settings)]),
    ...under(place, settings.gateway ? checkGateway(settings, settings.gateway) : []),
    ...under(place, checkPeers(settings)),
    ...checkOwnRanges(member),
    ...checkOwnEndpoints(member),
    ...checkDoubts(member),
    ...table.problems,
  ];
}

export function checkKilo(settings: KiloSettings): Problem[] {
  return checkMember({ settings, title: "the cluster", place: (path) => path });
}

/** Whether two gateways can find each other, and keep doing so. */
export function checkHandshake(near: Member, far: Member): Problem[] {
  const dialable = ({ settings }: Member): boolean => settings.gateway?.endpoint !== undefined;
  if (dialable(near) && dialable(far)) return checkLinkEndpoints(near, far);
  if (!dialable(near) && !dialable(far)) {
    const cause = `Neither ${far.title} nor ${near.title} has an endpoint, so nobody can start the handshake of their link.`;
    const fix = `Add it here, or at ${formatPath(near.place(["gateway", "endpoint"]))}.`;
    return [error("no-route", far.place(["gateway", "endpoint"]), cause, fix)];
  }
  const [listener, dialler] = dialable(near) ? [near, far] : [far, near];
  if (listener.settings.gateway?.keepalive !== 0) return [];
  const cause = `The gateway of ${dialler.title} has no endpoint. ${SILENT_GATEWAY}`;
  return [error("no-route", listener.place(["gateway", "keepalive"]), cause, REMOVE)];
}
