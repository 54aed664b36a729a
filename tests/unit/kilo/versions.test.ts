import assert from "node:assert/strict";
import { hub } from "../../support/mesh";
import { assertRefused } from "../../support/offline";
import { findings, flagsOf, lone, nodesWith, podIn } from "./cases";

const at = (tag, kilo = {}, rest = {}) => lone(kilo, { images: { overrides: { kilo: { tag } } }, ...rest });

/** The flags that each release added to `cmd/kg/main.go`. */
const ADDED = {
  "0.3.0":
    "backend clean-up-interface cni cni-path compatibility create-interface encapsulate hostname interface kubeconfig listen local log-level master mesh-granularity port resync-period subnet topology-label",
  "0.4.0": "iptables-forward-rules mtu prioritise-private-addresses",
  "0.5.0": "",
  "0.6.0": "clean-up service-cidr",
  "0.7.0": "internal-cidr",
};

describe("older images of Kilo", () => {
  const { network, kilo: gateway, nodes } = hub();

  it("get no flag that they lack, and lose none that they have", async () => {
    const all = Object.keys(flagsOf(await podIn(lone({}, { network }))));
    const known = [];
    for (const [tag, added] of Object.entries(ADDED)) {
      known.push(...added.split(" "));
      const given = Object.keys(flagsOf(await podIn(at(tag, {}, { network }))));
      assert.deepEqual(
        given,
        all.filter((flag) => known.includes(flag)),
        tag,
      );
    }
  });

  const behind = nodesWith({ a: { internalIp: "10.1.0.5/24", allowedLocationIps: ["10.1.0.0/24"] } });
  for (const [lacking, older, since, kilo, rest] of [
    ["--internal-cidr", "0.6.0", "0.7.0", { internalCidrs: ["10.0.0.0/8"] }],
    ["auto of --mtu", "arm64-0.6.0", "0.7.0", { mtu: "auto" }],
    ["a node's own address", "0.6.0", "0.7.0", {}, behind],
    ["cilium of --compatibility", "0.5.0", "0.6.0", { cni: "cilium" }],
    ["--clean-up", `0.5.0@sha256:${"a".repeat(64)}`, "0.6.0", { cleanUp: false }],
    ["--mtu", "0.3.1", "0.4.0", { mtu: 1380 }],
    ["--iptables-forward-rules", "0.3.1", "0.4.0", { cni: "kilo", iptablesForwardRules: true }],
    ["--prioritise-private-addresses", "0.3.1", "0.4.0", { prioritisePrivateAddresses: true }],
    ["read-only key", "0.3.1", "0.4.0", gateway, { network, nodes }],
    ["Peer CRD", "0.2.0", "0.3.0", {}],
  ]) {
    it(`are refused where the stack needs ${lacking}`, async () => {
      const text = new RegExp(`${lacking}.*came with ${since}[^]*Use ${since} or later`);
      await assertRefused({ clusters: at(older, kilo, rest) }, "clusters.lone.images.overrides.kilo.tag", text);
      assert.deepEqual(await findings(at(since, kilo, rest)), []);
    });
  }

  it("are not judged by a tag that is no version, and only doubted in another repository", async () => {
    assert("internal-cidr" in flagsOf(await podIn(at("d09d2846"))));
    const fork = (tag) => lone({}, { images: { overrides: { kilo: { repository: "ghcr.io/example/mesh", tag } } } });
    assert.deepEqual(await findings(fork("v0.6.0")), ["warning image-may-be-too-old lone.images.overrides.kilo.tag"]);
    assert.deepEqual(await findings(fork("v0.8.0")), []);
  });

  it("leave a userspace interface's MTU alone, which is said", async () =>
    assert.deepEqual(await findings(at("0.6.0", { wireguard: "userspace", mtu: 1380 })), [
      "warning kilo-unused-setting lone.kilo.mtu",
    ]));

  it("include wireguard-go's, where it runs", async () => {
    const images = { overrides: { wireguardGo: { tag: "0.0.20180613" } } };
    assert.deepEqual(await findings(lone({ wireguard: "mixed" }, { images })), [
      "error image-too-old lone.images.overrides.wireguardGo.tag",
    ]);
    assert.deepEqual(await findings(lone({}, { images })), []);
  });
});
