// Real WireGuard between two sites, set up from nothing but the applied Secrets, Peers and node annotations.
import assert from "node:assert/strict";
import { eventually, startLive } from "../../support/live";
import { appliedPrivateKey, edge, hub, PEER } from "../../support/mesh";
import { Internet, removeNamespaces } from "../../support/network";
import { Pod } from "../../support/pod";

function fleet(generation) {
  const userspace = { wireguard: "userspace" };
  const spoke = edge(userspace, { nodes: { "edge-1": {} }, rotate: { wireguard: generation } });
  return { hub: hub(userspace), edge: spoke };
}

describe("WireGuard from the applied objects", function () {
  this.timeout("10m");
  let live;
  const gateways = {};

  async function shell(cluster, script, ...args) {
    const { status, output } = await gateways[cluster].sidecar.exec("wireguard", ["sh", "-ec", script, "sh", ...args]);
    assert.equal(status, 0, output);
    return output.trim();
  }

  async function startGateway(cluster, node) {
    const { spec } = await live.kube(cluster).get("apps/v1", "DaemonSet", "kilo-gateway", "kube-system");
    const sidecar = new Pod(spec.template.spec, { netns: node.machine.netns });
    const flag = (name) =>
      spec.template.spec.containers[0].args.find((arg) => arg.startsWith(`--${name}=`)).split("=")[1];
    gateways[cluster] = { ...node, sidecar, port: flag("port") };
    await sidecar.start("wireguard");
    await eventually(() => shell(cluster, "wg show kilo0"));
    node.machine.sh(`ip address add ${flag("subnet").replace(".0/", ".1/")} dev kilo0; ip link set kilo0 up`);
  }

  /** What kg does with the same objects. */
  async function configure(cluster) {
    const kube = live.kube(cluster);
    const { name, machine, port } = gateways[cluster];
    const { annotations } = (await kube.get("v1", "Node", name)).metadata;
    const peers = (await kube.list(...PEER)).map(({ spec }) => spec);
    const lines = [
      "[Interface]",
      `PrivateKey = ${await appliedPrivateKey(kube)}`,
      `ListenPort = ${port}`,
      ...peers.flatMap(({ publicKey, allowedIPs, endpoint }) => [
        "[Peer]",
        `PublicKey = ${publicKey}`,
        `AllowedIPs = ${allowedIPs.join()}`,
        `Endpoint = ${endpoint.dnsOrIP.ip}:${endpoint.port}`,
        `PersistentKeepalive = ${annotations["kilo.squat.ai/persistent-keepalive"]}`,
      ]),
    ];
    await shell(cluster, `printf '%s\\n' "$@" >/run/wg.conf; wg setconf kilo0 /run/wg.conf`, ...lines);
    for (const range of peers.flatMap(({ allowedIPs }) => allowedIPs))
      machine.sh(`ip route replace ${range} dev kilo0`);
  }

  const carries = (from, to) => gateways[from].pod.reaches(gateways[to].podAddress);

  before(async () => {
    const clusters = fleet(1);
    live = await startLive({ "flotilla:clusters": clusters });
    await live.up();
    const internet = new Internet();
    await startGateway("hub", (await internet.addSite("198.51.100.10", clusters.hub, live.kube("hub")))["hub-1"]);
    await startGateway("edge", (await internet.addSite("198.51.100.30", clusters.edge, live.kube("edge")))["edge-1"]);
  });

  after(async () => {
    await Promise.all(Object.values(gateways).map(({ sidecar }) => sidecar.stop()));
    removeNamespaces();
    await live?.stop();
  });

  it("carries packets between the pod ranges, from the hub first", async () => {
    assert.equal(await carries("hub", "edge"), false);
    await configure("hub");
    await configure("edge");
    await eventually(() => carries("hub", "edge"));
    await eventually(() => carries("edge", "hub"));
  });

  it("holds each private key exactly as the device does, and the public key that wg derives", async () => {
    for (const [cluster, other] of [
      ["hub", "edge"],
      ["edge", "hub"],
    ]) {
      assert.equal(await shell(cluster, "wg show kilo0 private-key"), await appliedPrivateKey(live.kube(cluster)));
      const { spec } = await live.kube(other).get(...PEER, cluster);
      assert.equal(await shell(cluster, "wg show kilo0 public-key"), spec.publicKey);
    }
  });

  it("carries nothing from a range that is not advertised", async () => {
    const { machine, address } = gateways.edge;
    await machine.run("ping", "-c1", "-W30", "-I", "10.4.2.1", "10.4.0.1");
    // With a way back, only WireGuard's own filter is left to drop it.
    gateways.hub.machine.sh(`ip route add ${address} dev kilo0`);
    await assert.rejects(machine.run("ping", "-c1", "-W2", "-I", address, "10.4.0.1"), { code: 1 });
  });

  it("shuts the old key out after a rotation, and carries packets with the new one", async () => {
    const old = await appliedPrivateKey(live.kube("edge"));
    await live.setConfig({ "flotilla:clusters": fleet(2) });
    await live.up();
    assert.notEqual(await appliedPrivateKey(live.kube("edge")), old);

    await configure("hub");
    assert.equal(await carries("edge", "hub"), false);
    await configure("edge");
    await eventually(() => carries("hub", "edge"));
    await eventually(() => carries("edge", "hub"));
  });
});
