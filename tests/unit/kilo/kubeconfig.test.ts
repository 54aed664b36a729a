import assert from "node:assert/strict";
import { edge } from "../../support/mesh";
import { flagsOf, lone, nodesWith, podIn } from "./cases";

describe("the address at which kg dials the API server", () => {
  const k3s = (kilo = {}, rest = {}) => lone({ distribution: "k3s", ...kilo }, rest);
  const apart = nodesWith({
    "server-1": { location: "office", endpoint: "203.0.113.4:51820" },
    "van-1": { location: "van", keepalive: 25 },
  });
  const inRegion = (region) => ({ labels: { "topology.kubernetes.io/region": region } });

  /** The node's file that the address is read from, or "Service". */
  async function sourceIn(clusters) {
    const pod = await podIn(clusters);
    const writer = pod.initContainers?.find(({ name }) => name === "write-kubeconfig");
    assert.equal(flagsOf(pod).kubeconfig, writer && "/etc/kubernetes/kubeconfig");
    assert(!pod.containers[0].volumeMounts.some(({ name }) => name === "node-kubeconfig"));
    const folder = pod.volumes.find(({ name }) => name === "node-kubeconfig")?.hostPath.path;
    return writer ? writer.command.at(-1).replace("/host", folder) : "Service";
  }

  it("is the kubelet's on k3s in several locations", async () => {
    for (const clusters of [
      k3s({}, apart),
      k3s({ cni: "cilium" }, apart),
      k3s({ granularity: "full" }),
      k3s({ topologyLabel: "site" }),
      k3s({ inClusterConfig: false }),
      k3s({}, nodesWith({ a: { internalIp: "none" } })),
      k3s({}, { nodes: { a: inRegion("x") }, nodePools: { b: inRegion("y") } }),
    ])
      assert.equal(await sourceIn(clusters), "/var/lib/rancher/k3s/agent/kubelet.kubeconfig");
  });

  it("stays the Service on k3s in one location, or where the user has chosen", async () => {
    for (const clusters of [
      k3s(),
      { edge: edge() },
      k3s({}, nodesWith({ a: { location: "x", endpoint: "203.0.113.4:51820" }, b: { location: "x" } })),
      k3s({ inClusterConfig: true }, apart),
      k3s({ env: [{ name: "KUBERNETES_SERVICE_HOST", value: "203.0.113.4" }] }, apart),
    ])
      assert.equal(await sourceIn(clusters), "Service");
  });

  it("is the kubelet's where the distribution's ConfigMap is in another namespace", async () => {
    assert.equal(await sourceIn(lone({ namespace: "mesh" })), "/etc/kubernetes/kubelet.conf");
    assert.equal(await sourceIn(lone({ namespace: "mesh", distribution: "typhoon" })), "/etc/kubernetes/kubeconfig");
    assert.equal(await sourceIn(lone({ namespace: "mesh", inClusterConfig: true })), "Service");
  });
});
