import { ALICE, east, edge, hub } from "../../support/mesh";
import { assertWarnings, dialledAt, laptop, lone, ranges, refuses, withLaptop, withNode } from "./cases";

describe("dead ends in the mesh", () => {
  const natHub = hub({ gateway: { node: "hub-1" } });
  const silentHub = { gateway: { ...hub().kilo.gateway, keepalive: 0 } };
  const keyed = (cluster, privateKeyFrom) => ({
    ...cluster,
    kilo: { gateway: { ...cluster.kilo.gateway, privateKeyFrom } },
  });

  refuses([
    [
      "a link with no endpoint",
      { hub: natHub, edge: edge() },
      "edge.kilo.gateway.endpoint",
      /Neither edge nor the hub.*clusters\.hub\.kilo\.gateway\.endpoint/,
    ],
    [
      "a laptop that cannot dial the gateway",
      { edge: edge({ peers: { laptop } }) },
      "edge.kilo.peers.laptop.endpoint",
      /Neither laptop nor/,
    ],
    // https://github.com/squat/kilo/issues/82
    [
      "NAT without keepalives",
      { edge: edge({ gateway: { node: "edge-1", keepalive: 0 } }) },
      "edge.kilo.gateway.keepalive",
      /only its keepalives/,
    ],
    [
      "a silent gateway with a NAT spoke",
      { hub: hub(silentHub), edge: edge() },
      "hub.kilo.gateway.keepalive",
      /edge has no endpoint/,
    ],
    [
      "a silent gateway with a laptop",
      { hub: hub({ ...silentHub, peers: { laptop } }) },
      "hub.kilo.gateway.keepalive",
      /laptop has no endpoint/,
    ],
    ["a laptop that may not roam", withLaptop({ keepalive: 0 }), "hub.kilo.peers.laptop.keepalive", /every resync/],
    // https://github.com/squat/kilo/issues/84
    ["a gateway in a full mesh", { edge: edge({ granularity: "full" }) }, "edge.kilo.granularity", /one location/],
    [
      "a gateway with a second location",
      { edge: withNode({ location: "b" }) },
      "edge.nodes.edge-2.kilo.location",
      /one location/,
    ],
    [
      "a gateway with a topology label",
      { edge: edge({ topologyLabel: "site" }) },
      "edge.kilo.topologyLabel",
      /one location/,
    ],
    [
      "one of several nodes without a private address",
      { edge: withNode({ internalIp: "none" }) },
      "edge.nodes.edge-2.kilo.internalIp",
      /one location/,
    ],
    ["a second leader", { edge: withNode({ leader: true }) }, "edge.nodes.edge-2.kilo.leader", /no fail-over/],
    [
      "a forced endpoint on the gateway",
      { edge: withNode({ endpoint: "a.example:1" }, "edge-1") },
      "edge.nodes.edge-1.kilo.endpoint",
      /gateway\.endpoint/,
    ],
    [
      "a gateway that is not declared",
      { edge: edge({ gateway: { node: "edge1" } }) },
      "edge.kilo.gateway.node",
      /Did you mean "edge-1"/,
    ],
    [
      "a gateway without its ranges",
      { east: ranges({ wireguardCidr: null }) },
      "east.network.wireguardCidr",
      /missing/,
    ],
    [
      "advertised nodes without a range",
      { east: ranges({ nodeCidrs: null }, { advertise: ["nodes"] }) },
      "east.network.nodeCidrs",
      /no range/,
    ],
    [
      "a spoke's gateway when the hub has none",
      { hub: hub({ gateway: null }), east: east() },
      "east.kilo.gateway",
      /clusters\.hub\.kilo\.gateway/,
    ],
    ["a link with itself", { east: east({ links: ["east"] }) }, "east.kilo.links[0]", /itself/],
    ["a link with the hub", { east: east({ links: ["hub"] }) }, "east.kilo.links[0]", /every spoke/],
    [
      "a link with a mistyped cluster",
      { east: east({ links: ["egde"] }), edge: edge() },
      "east.kilo.links[0]",
      /Did you mean "edge"/,
    ],
    [
      "a link with a cluster that has no gateway",
      { east: east({ links: ["lone"] }), ...lone({}) },
      "east.kilo.links[0]",
      /lone has no gateway/,
    ],
    [
      "one key for two peers",
      { hub: hub({ peers: { a: laptop, b: { ...laptop, allowedIps: ["10.5.0.2/32"] } } }) },
      "hub.kilo.peers.b.publicKey",
      /same public key as .*peers\.a/,
    ],
    [
      "one key for two gateways",
      { east: keyed(east(), "key"), edge: keyed(edge(), "key") },
      "edge.kilo.gateway.privateKeyFrom",
      /east has the same key/,
    ],
    ["a key from no secret", { east: keyed(east(), "kye") }, "east.kilo.gateway.privateKeyFrom", /key/],
    [
      "a rotation of a supplied key",
      { east: { ...keyed(east(), "key"), rotate: { wireguard: 2 } } },
      "east.rotate.wireguard",
      /generates no/,
    ],
    [
      "a peer named like a linked cluster",
      { hub: hub({ peers: { east: laptop } }), east: east() },
      "east.kilo.gateway",
      /same name as .*peers\.east/,
    ],
    [
      "the key of all zeros",
      withLaptop({ publicKey: `${"A".repeat(43)}=` }),
      "hub.kilo.peers.laptop.publicKey",
      /not a WireGuard key/,
    ],
    [
      "a preshared key",
      withLaptop({ presharedKey: ALICE.privateKey }),
      "hub.kilo.peers.laptop.presharedKey",
      /not a known key/,
    ],
    [
      "an endpoint on loopback",
      { east: dialledAt("127.0.0.1:51820") },
      "east.kilo.gateway.endpoint",
      /No other machine/,
    ],
    [
      "a malformed endpoint, and nothing that follows from it",
      { hub: hub({ gateway: { node: "hub-1", endpoint: "198.51.100.10" } }), edge: edge() },
      "hub.kilo.gateway.endpoint",
      /host with a port/,
    ],
    [
      "a malformed gateway, and nothing that follows from it",
      { hub: hub({ gateway: "hub-1", advertise: [] }), edge: edge() },
      "hub.kilo.gateway",
      /a map/,
    ],
  ]);

  it("takes a hub behind NAT whose spokes can be dialled", () => assertWarnings({ hub: natHub, east: east() }));

  it("takes a single node without a private address", () =>
    assertWarnings({ east: east({}, { nodes: { "east-1": { kilo: { internalIp: "none" } } } }) }));

  it("warns of nodes whose range Kilo takes for public", () =>
    assertWarnings({ edge: edge({}, { network: { nodeCidrs: ["100.64.0.0/24"] } }) }, ["edge.network.nodeCidrs[0]"]));
});
