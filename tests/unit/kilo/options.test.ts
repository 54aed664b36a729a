import assert from "node:assert/strict";
import { edge } from "../../support/mesh";
import { assertRefused, manifest, planOf } from "../../support/offline";
import { assertWarnings, findings, flagsOf, lone, nodesWith, podIn, refuses, withNode } from "./cases";

describe("Kilo's options", () => {
  refuses([
    [
      "a log level that prints the gateway's key",
      { edge: edge({ logLevel: "debug" }) },
      "edge.kilo.logLevel",
      /private key/,
    ],
    ["routes that outlive their peer", { edge: edge({ cleanUp: false }) }, "edge.kilo.cleanUp", /stay for good/],
    ["advertise without a gateway", lone({ advertise: [] }), "lone.kilo.advertise", /gateway/],
    ["forward rules under Flannel", lone({ iptablesForwardRules: true }), "lone.kilo.iptablesForwardRules", /CNI/],
    ["no encapsulation under Flannel", lone({ encapsulate: "never" }), "lone.kilo.encapsulate", /overlay/],
    [
      "a PodMonitor for a loopback port",
      lone({ metrics: { loopbackOnly: true, podMonitor: {} } }),
      "lone.kilo.metrics.podMonitor",
      /loopback/,
    ],
    [
      "a node's WireGuard in a uniform cluster",
      { edge: withNode({ wireguard: "userspace" }) },
      "edge.nodes.edge-2.kilo.wireguard",
      /mixed/,
    ],
    [
      "a bare private address",
      { edge: withNode({ internalIp: "10.0.0.1" }) },
      "edge.nodes.edge-2.kilo.internalIp",
      /prefix length/,
    ],
    [
      "node settings without Kilo",
      lone(false, { nodes: { a: { kilo: { leader: true } } } }),
      "lone.nodes.a.kilo",
      /runs no Kilo/,
    ],
    [
      "an unchecked annotation",
      lone({}, { nodes: { a: { annotations: { "kilo.squat.ai/leader": "false" } } } }),
      'lone.nodes.a.annotations["kilo.squat.ai/leader"]',
      /kilo\.leader/,
    ],
  ]);

  it("warns of a key in the log, and of nodes left without a pod network", async () => {
    await assertWarnings(lone({ logLevel: "all" }), ["lone.kilo.logLevel"]);
    await assertWarnings(lone({ cni: "kilo" }, { workloadDefaults: { nodeSelector: { a: "b" } } }), [
      "lone.workloadDefaults",
    ]);
  });

  it("takes mtu: auto for the default that it is", async () => {
    for (const cni of ["flannel", "kilo"]) {
      const [auto, unset] = [
        await planOf({ clusters: lone({ cni, mtu: "auto" }) }),
        await planOf({ clusters: lone({ cni }) }),
      ];
      assert.deepEqual(auto.recording, unset.recording);
    }
    await assertRefused({ clusters: lone({ mtu: "jumbo" }) }, "clusters.lone.kilo.mtu", /Write auto, or a number/);
    await assertRefused({ clusters: lone({ mtu: 100 }) }, "clusters.lone.kilo.mtu", /at least 576/);
  });

  it("takes values as Kilo's own flags and annotations have them", async () => {
    const flags = flagsOf(await podIn(lone({ cni: "kilo", interface: "wg.0", internalCidrs: ["$(NODE_IP)/32"] })));
    assert.deepEqual([flags.interface, flags["internal-cidr"]], ["wg.0", "$(NODE_IP)/32"]);
    await assertRefused(
      { clusters: lone({ internalCidrs: ["10.0.0.1/8"] }) },
      "clusters.lone.kilo.internalCidrs[0]",
      /host bits/,
    );
    const nodes = nodesWith({ a: { location: "US East (Ohio)", internalIp: "-", endpoint: "VPN.example.com.:4500" } });
    const { annotations } = manifest((await planOf({ clusters: lone({}, nodes) })).recording, "Node", "a").metadata;
    assert.deepEqual(
      ["location", "force-internal-ip", "force-endpoint"].map((key) => annotations[`kilo.squat.ai/${key}`]),
      ["US East (Ohio)", "-", "vpn.example.com:4500"],
    );
  });

  it("warns of settings for other locations beside a gateway", async () => {
    const unused = { endpoint: "203.0.113.9:51820", keepalive: 25, allowedLocationIps: ["172.16.0.0/24"] };
    for (const [key, value] of Object.entries(unused))
      assert.deepEqual(await findings({ edge: withNode({ [key]: value }) }), [
        `warning kilo-unused-setting edge.nodes.edge-2.kilo.${key}`,
      ]);
    await assertWarnings({ edge: edge({ prioritisePrivateAddresses: true }) }, [
      "edge.kilo.prioritisePrivateAddresses",
    ]);
  });

  it("warns of internalCidrs that can hold no node's private address", async () => {
    const within = (cidr) => findings(lone({ internalCidrs: [cidr] }, { network: { nodeCidrs: ["192.168.1.0/24"] } }));
    for (const cidr of ["100.64.0.0/10", "192.168.2.0/24"])
      assert.deepEqual(await within(cidr), ["warning kilo-no-private-address lone.kilo.internalCidrs"]);
    assert.deepEqual(await within("192.168.0.0/16"), []);
  });

  it("warns of a private address that is another node's, or in the WireGuard range", async () => {
    const having = (internalIp) =>
      findings(lone({}, nodesWith({ a: { internalIp: "10.0.0.5/24" }, b: { internalIp } })));
    for (const address of ["10.0.0.5/16", "10.4.0.9/24"])
      assert.deepEqual(await having(address), ["warning kilo-internal-ip-clash lone.nodes.b.kilo.internalIp"]);
    assert.deepEqual(await having("10.0.0.6/24"), []);
  });
});
