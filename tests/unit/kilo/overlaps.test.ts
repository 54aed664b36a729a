import assert from "node:assert/strict";
import { loadStack } from "../../../fleet/plan";
import { east, edge, hub } from "../../support/mesh";
import { sourcesOf } from "../../support/offline";
import { assertWarnings, dialledAt, laptop, lone, ranges, refuses, withLaptop } from "./cases";

describe("overlaps in the mesh", () => {
  const stock = { podCidr: "10.42.0.0/16", serviceCidr: "10.43.0.0/16", nodeCidrs: ["192.168.1.0/24"] };
  const behind = (...allowedLocationIps) => ({ kilo: { allowedLocationIps } });

  refuses([
    // https://github.com/squat/kilo/issues/88
    [
      "one WireGuard range on both sides",
      { east: ranges({ wireguardCidr: "10.4.0.0/24" }) },
      "east.network.wireguardCidr",
      /overlaps clusters\.hub\.network\.wireguardCidr/,
    ],
    [
      "a range inside the hub's",
      { east: ranges({ podCidr: "10.11.4.0/24" }) },
      "east.network.podCidr",
      /clusters\.hub\.network\.serviceCidr \(10\.11\.0\.0\/16\)/,
    ],
    [
      "two spokes that the hub routes to",
      { east: ranges({ podCidr: "10.42.0.0/17" }), edge: edge() },
      "east.network.podCidr",
      /clusters\.edge\.network\.podCidr.*the hub routes to both.*leave "pods" out/,
    ],
    [
      "the hub's range in a spoke that advertises nothing",
      { east: ranges({ podCidr: "10.10.0.0/16" }, { advertise: [] }) },
      "hub.network.podCidr",
      /clusters\.east\.network\.podCidr.*east would send/,
    ],
    [
      "a cluster's own ranges",
      { east: ranges({ serviceCidr: "10.20.128.0/20" }, { advertise: [] }) },
      "east.network.podCidr",
      /clusters\.east\.network\.serviceCidr/,
    ],
    [
      "Kilo's default range among the pods",
      lone({}, { network: { podCidr: "10.0.0.0/8" } }),
      "lone.network.wireguardCidr",
      /default, 10\.4\.0\.0\/16.*podCidr/,
    ],
    [
      "advertised nodes in the hub's node range",
      { east: ranges({ nodeCidrs: ["192.168.0.0/16"] }, { advertise: ["nodes"] }) },
      "east.network.nodeCidrs[0]",
      /hub\.network\.nodeCidrs\[0\]/,
    ],
    [
      "a received range behind a location",
      { hub: hub({}, { nodes: { "hub-1": behind("10.20.5.0/24") } }), east: east() },
      "east.network.podCidr",
      /hub-1\.kilo\.allowedLocationIps\[0\]/,
    ],
    [
      "one range behind two locations",
      lone({ granularity: "full" }, { nodes: { a: behind("172.16.0.0/16"), b: behind("172.16.1.0/24") } }),
      "lone.nodes.b.kilo.allowedLocationIps[0]",
      /nodes\.a\.kilo/,
    ],
    [
      "an endpoint in the gateway's own advertised range",
      { east: dialledAt("192.168.20.5:51820", { advertise: ["nodes"] }) },
      "east.kilo.gateway.endpoint",
      /east\.network\.nodeCidrs\[0\].*into itself/,
    ],
    [
      "an endpoint in a later spoke's range",
      { east: dialledAt("10.42.0.9:51820"), edge: edge() },
      "east.kilo.gateway.endpoint",
      /edge\.network\.podCidr.*into itself/,
    ],
    [
      "an endpoint in an earlier spoke's range",
      { west: dialledAt("10.42.0.9:51820"), edge: edge() },
      "west.kilo.gateway.endpoint",
      /edge\.network\.podCidr.*into itself/,
    ],
    [
      "one endpoint for two gateways",
      { east: east(), edge: edge({ gateway: { node: "edge-1", endpoint: "198.51.100.20:51820" } }) },
      "east.kilo.gateway.endpoint",
      /same endpoint as clusters\.edge/,
    ],
    [
      "an overlap that only a link between spokes brings",
      { east: ranges({ podCidr: "10.42.0.0/16" }, { advertise: [], links: ["edge"] }), edge: edge() },
      "edge.network.podCidr",
      /clusters\.east\.network\.podCidr/,
    ],
    [
      "a laptop in a spoke's range",
      { ...withLaptop({ allowedIps: ["10.4.1.7/32"] }), east: east() },
      "east.network.wireguardCidr",
      /peers\.laptop\.allowedIps\[0\]/,
    ],
    [
      "host bits",
      withLaptop({ allowedIps: ["10.5.0.1/24"] }),
      "hub.kilo.peers.laptop.allowedIps[0]",
      /10\.5\.0\.0\/24/,
    ],
    [
      "the default route",
      lone({ peers: { exit: { ...laptop, allowedIps: ["0.0.0.0/0"] } } }),
      "lone.kilo.peers.exit.allowedIps[0]",
      /default route/,
    ],
    [
      "a WireGuard range without room",
      { east: ranges({ wireguardCidr: "10.4.1.0/31" }) },
      "east.network.wireguardCidr",
      /too small/,
    ],
  ]);

  it("lets sites with the same stock ranges join if they advertise none", () =>
    assertWarnings({ east: ranges(stock, { advertise: [] }), edge: edge({ advertise: [] }) }));

  it("finds the one overlap among a thousand spokes", () => {
    const spokes = Array.from({ length: 1000 }, (_, index) => {
      const network = { wireguardCidr: `10.${100 + (index >> 8)}.${index === 999 ? 0 : index & 255}.0/24` };
      return [`s${index}`, edge({ advertise: [] }, { context: `s${index}`, network })];
    });
    assert.throws(
      () => loadStack(sourcesOf({ clusters: { hub: hub(), ...Object.fromEntries(spokes) } })),
      /has 1 problem.*clusters\.s768\.network\.wireguardCidr.*clusters\.s999\./s,
    );
  });
});
