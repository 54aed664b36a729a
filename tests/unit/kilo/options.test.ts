import { edge } from "../../support/mesh";
import { assertWarnings, lone, refuses, withNode } from "./cases";

describe("Kilo's options", () => {
  const hardened = { workloadDefaults: { securityContext: { runAsNonRoot: true } } };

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
      "a kubeconfig on k3s",
      lone({ distribution: "k3s", inClusterConfig: false }),
      "lone.kilo.inClusterConfig",
      /no kubeconfig/,
    ],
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
    [
      "cluster-wide hardening that kg cannot run under",
      lone({}, hardened),
      "lone.workloadDefaults.securityContext.runAsNonRoot",
      /Kilo's own securityContext/,
    ],
  ]);

  it("takes that hardening once Kilo is exempt", () =>
    assertWarnings(lone({ securityContext: { runAsNonRoot: false } }, hardened)));

  it("warns of a key in the log, and of nodes left without a pod network", async () => {
    await assertWarnings(lone({ logLevel: "all" }), ["lone.kilo.logLevel"]);
    await assertWarnings(lone({ cni: "kilo" }, { workloadDefaults: { nodeSelector: { a: "b" } } }), [
      "lone.workloadDefaults",
    ]);
  });
});
