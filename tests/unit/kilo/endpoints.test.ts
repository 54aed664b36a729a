import assert from "node:assert/strict";
import { ALICE, east, hub } from "../../support/mesh";
import { planOf, problemsOf } from "../../support/offline";
import { dialledAt, findings, laptop, lone, nodesWith } from "./cases";

describe("one endpoint for several keys", () => {
  const endpoint = "203.0.113.7:51820";
  const pair = (a, b, kilo = {}) => lone(kilo, nodesWith({ a: { endpoint, ...a }, b: { endpoint, ...b } }));
  const REFUSED = ["error duplicate lone.nodes.b.kilo.endpoint"];
  const DOUBTED = ["warning kilo-shared-endpoint lone.nodes.b.kilo.endpoint"];

  // https://github.com/squat/kilo/issues/396
  it("is one warning that names the nodes, where they may roam", async () => {
    const at = (location) => ({ location, endpoint, keepalive: 15 });
    const nodes = nodesWith({ "cloud-1": at("cloud"), "home-1": at("attic"), "home-2": at("garage") });
    const [only, ...rest] = await problemsOf({ clusters: lone({ distribution: "k3s" }, nodes) });
    assert.deepEqual([only.code, rest], ["kilo-shared-endpoint", []]);
    assert.match(only.cause, /203\.0\.113\.7:51820 .*cloud-1.*home-1.*home-2/);
  });

  it("is refused between locations, however they come about", async () => {
    const inRegion = (region) => ({ labels: { "topology.kubernetes.io/region": region }, kilo: { endpoint } });
    for (const clusters of [
      pair({ location: "x" }, { location: "y" }),
      pair({}, {}, { granularity: "full" }),
      pair({ internalIp: "none" }, { location: "y" }),
      lone({}, { nodes: { a: inRegion("x"), b: inRegion("y") } }),
    ])
      assert.deepEqual(await findings(clusters), REFUSED);
  });

  it("is a warning if one node roams or its location is unknown", async () => {
    assert.deepEqual(await findings(pair({ location: "x" }, { location: "y", keepalive: 25 })), DOUBTED);
    assert.deepEqual(await findings(pair({ location: "x" }, {})), DOUBTED);
  });

  it("is fine within a location, and on another port", async () => {
    assert.deepEqual(await findings(pair({ location: "x" }, { location: "x" })), []);
    assert.deepEqual(await findings(pair({}, {})), []);
    assert.deepEqual(await findings(pair({ location: "x" }, { location: "y", endpoint: "203.0.113.7:51821" })), []);
  });

  for (const [one, other] of [
    ["[2001:db8::a]:51820", "[2001:DB8:0:0:0:0:0:000A]:51820"],
    [endpoint, "[::ffff:cb00:7107]:51820"],
    ["vpn.example.com:51820", "VPN.Example.com.:51820"],
  ]) {
    it(`is found between ${one} and ${other}`, async () => {
      assert.deepEqual(
        await findings(pair({ location: "x", endpoint: one }, { location: "y", endpoint: other })),
        REFUSED,
      );
      const peers = {
        a: { ...laptop, endpoint: one },
        b: { publicKey: ALICE.privateKey, allowedIps: ["10.5.0.2/32"], endpoint: other },
      };
      assert.deepEqual(await findings(lone({ peers })), ["error duplicate lone.kilo.peers.b.endpoint"]);
    });
  }

  it("is refused between a peer and the cluster's own node or gateway", async () => {
    const own = lone({ peers: { laptop: { ...laptop, endpoint } } }, nodesWith({ a: { endpoint } }));
    assert.deepEqual(await findings(own), ["error duplicate lone.kilo.peers.laptop.endpoint"]);
    const peers = { laptop: { ...laptop, endpoint: hub().kilo.gateway.endpoint } };
    assert.deepEqual(await findings({ hub: hub({ peers }) }), ["error duplicate hub.kilo.peers.laptop.endpoint"]);
  });

  it("is refused between the two ends of a link, unless one roams", async () => {
    const shared = hub().kilo.gateway.endpoint;
    assert.deepEqual(await findings({ hub: hub(), east: dialledAt(shared) }), [
      "error duplicate east.kilo.gateway.endpoint",
    ]);
    const roaming = east({ gateway: { node: "east-1", endpoint: shared, keepalive: 25 } });
    const { warnings } = await planOf({ clusters: { hub: hub(), east: roaming } });
    assert.deepEqual(
      warnings.map(({ code }) => code),
      ["kilo-shared-endpoint"],
    );
  });

  it("is a warning between clusters that share no tunnel, unless each site may have the address", async () => {
    const sites = (kilo, rest = {}) => ({
      one: { context: "one", kilo, ...rest },
      two: { context: "two", kilo, ...rest },
    });
    assert.deepEqual(await findings(sites({}, nodesWith({ a: { endpoint } }))), [
      "warning kilo-shared-endpoint two.nodes.a.kilo.endpoint",
    ]);
    assert.deepEqual(await findings(sites({}, nodesWith({ a: { endpoint: "192.168.1.10:51820" } }))), []);
    const samePeer = sites({ peers: { office: { ...laptop, endpoint } } });
    assert.deepEqual(await findings(samePeer), []);
    samePeer.two.kilo = { peers: { office: { ...laptop, endpoint, publicKey: ALICE.privateKey } } };
    assert.deepEqual(await findings(samePeer), ["warning kilo-shared-endpoint two.kilo.peers.office.endpoint"]);
  });
});
