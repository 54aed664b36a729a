import { error, formatPath, mergeOptions, type Path, type Problem, sortedEntries, valueAt, warning } from "../common";
import { isPrivate, overlap, rangeOf } from "./addresses";
import type { Gateway, KiloSettings } from "./args";
import { CNI_DEFAULTS, DISTRIBUTIONS } from "./flavours";
import { advertises } from "./peers";
import { describeRange, locationRanges, type Member, ownRanges, RouteTable } from "./routes";

/** A problem at one of the member's arguments, if the rule is broken. */
type Rule = readonly [broken: unknown, path: Path, cause: string, fix: string];

function broken({ place }: Member, rules: readonly Rule[], report = error): Problem[] {
  return rules.filter(([holds]) => holds).map(([, path, cause, fix]) => report(place(path), cause, fix));
}

const ONE_LOCATION = "A cluster with a gateway must be one location: its peers know no other leader's key.";
const LOGS_KEY = "At this level kg prints the node's private key.";

function logsKey({ logLevel }: KiloSettings): boolean {
  return logLevel === "debug" || logLevel === "all";
}

function optionRules(settings: KiloSettings): Rule[] {
  const { cni, gateway, metrics, cleanUp, distribution } = settings;
  const hasPeers = gateway || Object.keys(settings.peers).length > 0;
  return [
    [
      settings.iptablesForwardRules && cni !== "kilo",
      ["iptablesForwardRules"],
      "Kilo adds these rules only where it is the CNI.",
      "Remove this key.",
    ],
    [
      settings.encapsulate === "never" && cni !== "kilo",
      ["encapsulate"],
      `Nodes reach their leader through ${cni}'s overlay, which "never" would bypass.`,
      `Use ${CNI_DEFAULTS[cni].encapsulate}.`,
    ],
    [
      settings.inClusterConfig === false && !DISTRIBUTIONS[distribution].kubeconfig,
      ["inClusterConfig"],
      `${distribution} has no kubeconfig for Kilo to use instead.`,
      "Remove this key.",
    ],
    [
      metrics.podMonitor && metrics.loopbackOnly,
      ["metrics", "podMonitor"],
      "Prometheus cannot scrape a port on the node's loopback.",
      "Remove metrics.loopbackOnly, or the PodMonitor.",
    ],
    [
      !cleanUp && hasPeers,
      ["cleanUp"],
      "A restarted kg does not take over its old routes, so those of a removed peer would stay for good.",
      "Remove this key.",
    ],
    [
      !cleanUp && settings.cleanUpInterface,
      ["cleanUpInterface"],
      "This is a part of cleanUp, which is off.",
      "Remove it.",
    ],
    [
      settings.advertise && !gateway,
      ["advertise"],
      "Only a cluster with a gateway advertises anything.",
      "Add a gateway, or remove this key.",
    ],
    [
      settings.topologyLabel && settings.granularity === "full",
      ["topologyLabel"],
      "With granularity: full, every node is a location of its own.",
      "Remove one of the two.",
    ],
  ];
}

/** Cluster-wide hardening that `kg` does not survive. Its image's iptables wrapper rewrites itself at first use. */
function securityRules(settings: KiloSettings): Rule[] {
  const { securityContext } = mergeOptions(settings.workloadDefaults, settings);
  return Object.entries({ runAsUser: 0, runAsNonRoot: false, readOnlyRootFilesystem: false }).map(([key, needed]) => [
    (valueAt(securityContext, [key]) ?? needed) !== needed,
    [
      ...(valueAt(settings, ["securityContext", key]) === undefined ? ["workloadDefaults"] : []),
      "securityContext",
      key,
    ],
    "kg changes the node's routes and firewall, for which it needs root and a writable file system.",
    `Set ${key}: ${needed} in Kilo's own securityContext.`,
  ]);
}

function nodeRules({ nodes, wireguard, granularity }: KiloSettings): Rule[] {
  return sortedEntries(nodes).flatMap(([name, node]): Rule[] => [
    [
      node.wireguard && wireguard !== "mixed",
      ["nodes", name, "wireguard"],
      `All nodes of this cluster run ${wireguard} WireGuard.`,
      "Set the cluster's kilo.wireguard to mixed, or remove this key.",
    ],
    ...(["location", "leader"] as const).map(
      (key): Rule => [
        node[key] && granularity === "full",
        ["nodes", name, key],
        "With granularity: full, every node leads a location of its own.",
        "Remove this key.",
      ],
    ),
  ]);
}

function gatewayRules(settings: KiloSettings, gateway: Gateway): Rule[] {
  const { network, nodes } = settings;
  const several = Object.keys({ ...nodes, [gateway.node]: {} }).length > 1;
  const own = nodes[gateway.node];
  return [
    ...(["podCidr", "serviceCidr", "wireguardCidr"] as const).map(
      (key): Rule => [
        network[key] === undefined,
        ["network", key],
        "A cluster with a gateway needs this range, and it is missing.",
        key === "wireguardCidr"
          ? "Add a free one, such as 10.4.1.0/24, that no other cluster has."
          : "Add it, as the cluster was installed.",
      ],
    ),
    [
      advertises(settings, "nodes") && !network.nodeCidrs?.length,
      ["network", "nodeCidrs"],
      'The cluster advertises "nodes", but names no range for them.',
      "Add the ranges of the nodes' private addresses.",
    ],
    [settings.granularity === "full", ["granularity"], ONE_LOCATION, "Remove this key, or the gateway."],
    [settings.topologyLabel, ["topologyLabel"], ONE_LOCATION, "Remove this key, or the gateway."],
    [logsKey(settings), ["logLevel"], `${LOGS_KEY} The gateway's opens every link.`, "Use info."],
    [
      gateway.keepalive === 0 && gateway.endpoint === undefined,
      ["gateway", "keepalive"],
      "Nobody can dial a gateway with no endpoint, so only its keepalives hold its links open.",
      "Remove this key, or give it an endpoint.",
    ],
    ...(["endpoint", "keepalive"] as const).map(
      (key): Rule => [
        own?.[key] !== undefined,
        ["nodes", gateway.node, key],
        "This node is the gateway, which has a setting of its own for this.",
        `Move it to gateway.${key}.`,
      ],
    ),
    [own?.leader === false, ["nodes", gateway.node, "leader"], "The gateway always leads.", "Remove this key."],
    ...sortedEntries(nodes).flatMap(([name, node]): Rule[] => [
      [node.location !== undefined, ["nodes", name, "location"], ONE_LOCATION, "Remove this key, or the gateway."],
      [
        node.internalIp === "none" && several,
        ["nodes", name, "internalIp"],
        `A node with no private address is a location of its own. ${ONE_LOCATION}`,
        "Give its address on the network that the nodes share.",
      ],
      [
        node.leader && name !== gateway.node,
        ["nodes", name, "leader"],
        `Only the gateway, ${gateway.node}, has the key that the cluster's peers know.`,
        "Remove this key. A gateway has no fail-over.",
      ],
    ]),
  ];
}

const SILENT_GATEWAY = "A gateway without keepalives forgets where that is whenever a Peer is added.";

function peerRules({ peers, gateway }: KiloSettings): Rule[] {
  return sortedEntries(peers).flatMap(([name, { endpoint, keepalive }]): Rule[] => [
    [
      endpoint === undefined && keepalive === 0,
      ["peers", name, "keepalive"],
      "With no endpoint and no keepalive, Kilo drops this peer's address at every resync.",
      "Remove this key, or give it an endpoint.",
    ],
    [
      endpoint === undefined && gateway && gateway.endpoint === undefined,
      ["peers", name, "endpoint"],
      `Neither ${name} nor the gateway has an endpoint, so nobody can start a handshake.`,
      "Give one of them an endpoint.",
    ],
    [
      endpoint === undefined && gateway?.endpoint && gateway.keepalive === 0,
      ["gateway", "keepalive"],
      `The peer ${name} has no endpoint. ${SILENT_GATEWAY}`,
      "Remove this key.",
    ],
  ]);
}

function cautions(settings: KiloSettings): Rule[] {
  const { gateway, network, nodes } = settings;
  const { nodeSelector, affinity } = mergeOptions(settings.workloadDefaults, settings);
  const narrowed = (options: typeof settings.workloadDefaults): boolean =>
    Boolean(options.nodeSelector ?? options.affinity);
  const declared = Object.values(nodes);
  return [
    [logsKey(settings) && !gateway, ["logLevel"], LOGS_KEY, "Go back to info when you are done."],
    [
      settings.cni === "kilo" && narrowed({ nodeSelector, affinity }),
      narrowed(settings) ? ["cni"] : ["workloadDefaults"],
      "Kilo is the pod network, so a node that the nodeSelector or affinity leaves out can run no ordinary pod.",
      "Set those keys on the other components alone.",
    ],
    ...(network.nodeCidrs ?? []).map(
      (cidr, index): Rule => [
        gateway && declared.length > 1 && !isPrivate(rangeOf(cidr)) && !declared.every((node) => node.internalIp),
        ["network", "nodeCidrs", index],
        `Kilo takes ${cidr} for public, so each node in it may be a location of its own and lose the links.`,
        "Give each node its address as internalIp.",
      ],
    ),
  ];
}

function checkOwnRanges(member: Member): Problem[] {
  const { nodes, granularity, network } = member.settings;
  const own = ownRanges(member);
  const locationOf = (node: string): string =>
    granularity === "full" || nodes[node]?.internalIp === "none" ? `node ${node}` : `${nodes[node]?.location}`;
  const behind = locationRanges(member);
  const pairs = [
    ...own.map((range, index) => [range, own.slice(index + 1).find((other) => overlap(range, other))] as const),
    ...behind.map((range, index) => {
      const elsewhere = behind.slice(0, index).filter(({ node }) => locationOf(node) !== locationOf(range.node));
      const others = [...own.filter(({ kind }) => kind !== "nodes"), ...elsewhere];
      return [range, others.find((other) => overlap(range, other))] as const;
    }),
  ];
  const subnet = own.find(({ kind }) => kind === "wireguard");
  const locations = Math.max(2, new Set(Object.keys(nodes).map(locationOf)).size);
  return [
    ...pairs.flatMap(([range, other]) => {
      if (!other) return [];
      const subject = range === subnet && !network.wireguardCidr ? `Kilo's default, ${range.text},` : range.text;
      return [error(range.path, `${subject} overlaps ${describeRange(other)}.`, "Give each its own range.")];
    }),
    ...broken(member, [
      [
        subnet && subnet.last - subnet.first - 1 < locations,
        ["network", "wireguardCidr"],
        `${subnet?.text} is too small: each location takes an address, and the first and the last are of no use.`,
        "Use a larger range, such as a /24.",
      ],
    ]),
  ];
}

/** Every problem within one cluster. */
export function checkMember(member: Member, table = new RouteTable(member)): Problem[] {
  const { settings } = member;
  return [
    ...broken(member, [
      ...optionRules(settings),
      ...securityRules(settings),
      ...nodeRules(settings),
      ...(settings.gateway ? gatewayRules(settings, settings.gateway) : []),
      ...peerRules(settings),
    ]),
    ...checkOwnRanges(member),
    ...broken(member, cautions(settings), warning),
    ...table.problems,
  ];
}

export function checkKilo(settings: KiloSettings): Problem[] {
  return checkMember({ settings, title: "the cluster", place: (path) => path });
}

/** Whether two gateways can find each other, and keep doing so. */
export function checkHandshake(near: Member, far: Member): Problem[] {
  const dialable = ({ settings }: Member): boolean => settings.gateway?.endpoint !== undefined;
  const silent = (listener: Member, dialler: Member): Problem[] =>
    broken(listener, [
      [
        dialable(listener) && listener.settings.gateway?.keepalive === 0 && !dialable(dialler),
        ["gateway", "keepalive"],
        `The gateway of ${dialler.title} has no endpoint. ${SILENT_GATEWAY}`,
        "Remove this key.",
      ],
    ]);
  return [
    ...broken(far, [
      [
        !dialable(near) && !dialable(far),
        ["gateway", "endpoint"],
        `Neither ${far.title} nor ${near.title} has an endpoint, so nobody can start the handshake of their link.`,
        `Add it here, or at ${formatPath(near.place(["gateway", "endpoint"]))}.`,
      ],
    ]),
    ...silent(near, far),
    ...silent(far, near),
  ];
}
