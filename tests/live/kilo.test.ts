import assert from "node:assert/strict";
import { KiloMesh } from "../../components";
import { publicKeyOf } from "../../components/kilo/keys";
import { eventually, startLive } from "../support/live";
import { ALICE, appliedPrivateKey, east, edge, hub, PEER } from "../support/mesh";
import { manifests, recordComponent } from "../support/offline";

describe("Kilo on real API servers", () => {
  let live;
  const privateKeys = new Set<string>();
  let printed = "";

  async function deploy(clusters, args = []) {
    await live.setConfig({ "flotilla:clusters": clusters });
    const outcome = await live.up(["--diff", ...args]);
    printed += outcome.output;
    return outcome.changes
      .filter(({ type }) => /^(kubernetes|random):/.test(type))
      .map(({ op, name }) => `${op} ${name}`);
  }

  const pods = (cluster, namespace = "kube-system") => live.kube(cluster).list("v1", "Pod", namespace);
  const uids = async (cluster) => (await pods(cluster)).map(({ metadata }) => metadata.uid).sort();
  const peerNames = async (cluster) => (await live.kube(cluster).list(...PEER)).map(({ metadata }) => metadata.name);
  const placed = async (cluster, namespace?) =>
    (await pods(cluster, namespace))
      .map(({ metadata, spec }) => `${spec.nodeName} ${metadata.ownerReferences[0].name}`)
      .sort();

  async function assertKnownTo(holder, cluster) {
    const key = await appliedPrivateKey(live.kube(cluster));
    privateKeys.add(key);
    assert.equal((await live.kube(holder).get(...PEER, cluster)).spec.publicKey, publicKeyOf(key));
  }

  before(async () => {
    live = await startLive({ "flotilla:clusters": { hub: hub(), edge: edge() } });
    printed += (await live.up(["--diff"])).output;
  });
  after(() => live?.stop());

  it("links two clusters in one run, and gives the key to the gateway's node alone", async () => {
    await assertKnownTo("hub", "edge");
    await assertKnownTo("edge", "hub");
    assert.deepEqual(await placed("edge"), ["edge-1 kilo-gateway", "edge-2 kilo"]);
    const holders = (await pods("edge")).filter(({ spec }) => spec.volumes.some(({ secret }) => secret));
    assert.deepEqual(
      holders.map(({ spec }) => spec.nodeName),
      ["edge-1"],
    );
    const asKilo = ["--namespace=kube-system", "--as=system:serviceaccount:kube-system:kilo"];
    await assert.rejects(live.kubectl("edge", [...asKilo, "get", "secret", "kilo-gateway"]), /Forbidden/);
  });

  it("has every flavour accepted", async () => {
    const kube = live.kube("hub");
    const { network, kilo } = hub();
    const peers = {
      laptop: { publicKey: ALICE.publicKey, allowedIps: ["10.5.0.1/32"] },
      office: { publicKey: ALICE.privateKey, allowedIps: ["10.6.0.0/24"], endpoint: "vpn.example.com:51820" },
    };
    const recording = await recordComponent(() => {
      for (const distribution of ["kubeadm", "k3s", "typhoon", "bootkube"])
        for (const cni of ["kilo", "flannel", "cilium"])
          for (const wireguard of ["kernel", "userspace", "mixed"])
            for (const gateway of [undefined, kilo.gateway]) {
              const name = [distribution, cni, wireguard, Boolean(gateway)].join("-");
              new KiloMesh(name, { distribution, cni, wireguard, gateway, network, peers });
            }
      new KiloMesh("locations", { distribution: "k3s", granularity: "full" });
    });
    const objects = ["DaemonSet", "ConfigMap", "Peer"].flatMap((kind) => manifests(recording, kind));
    assert.equal(manifests(recording, "DaemonSet").length, 72 + 24 + 36 + 1);
    for (const text of new Set(objects.map((object) => JSON.stringify(object)))) {
      const object = JSON.parse(text);
      // Under a new name, or it would be checked as an update of the deployed one.
      object.metadata.name += "-trial";
      const accepted = await kube.apply(object, { dryRun: true });
      if (object.kind === "Peer") assert.deepEqual(accepted.spec, object.spec);
    }
    assert.deepEqual(kube.client.warnings, []);
  });

  it("adds a third cluster with one Peer on the hub, and restarts no pod elsewhere", async () => {
    const before = [await uids("hub"), await uids("edge")];
    const changes = await deploy({ hub: hub(), edge: edge(), east: east() });
    assert.deepEqual(
      changes.filter((change) => !change.startsWith("create east/")),
      ["create hub/kilo/peer-east"],
    );
    await assertKnownTo("hub", "east");
    assert.deepEqual(await peerNames("east"), ["hub"]);
    assert.deepEqual([await uids("hub"), await uids("edge")], before);
  });

  it("rotates a key by updates in place, and takes a removed cluster's Peer away", async () => {
    const before = { hub: await uids("hub"), edge: await uids("edge") };
    const changes = await deploy({ hub: hub(), edge: edge({}, { rotate: { wireguard: 2 } }) });
    assert.deepEqual(changes.filter((change) => !/^delete east\/|gateway-key$/.test(change)).sort(), [
      "delete hub/kilo/peer-east",
      "update edge/kilo/gateway-daemon-set",
      "update edge/kilo/gateway-secret",
      "update hub/kilo/peer-edge",
    ]);
    await assertKnownTo("hub", "edge");
    assert.equal(privateKeys.size, 4);
    assert.deepEqual(await peerNames("hub"), ["edge"]);
    assert.deepEqual(await uids("hub"), before.hub);
    assert.equal((await uids("edge")).filter((uid) => before.edge.includes(uid)).length, 1);
  });

  it("changes the hub while a spoke is unreachable, and keeps the key that the spoke still has", async () => {
    const { spec } = await live.kube("hub").get(...PEER, "edge");
    await live.stopApiServer("edge");
    const clusters = { hub: hub({ advertise: ["pods"] }), edge: edge({ advertise: [] }, { rotate: { wireguard: 3 } }) };
    assert.deepEqual(await deploy(clusters, ["--exclude", "**::edge/**"]), ["update hub/kilo/peer-edge"]);
    assert.deepEqual((await live.kube("hub").get(...PEER, "edge")).spec, { ...spec, allowedIPs: ["10.4.2.0/24"] });
    await live.startApiServer("edge");
  });

  // The old pod holds the host port that the new one needs, so a wrong order would wait until the time limit.
  it("hands a node over when its gateway is moved or removed, or Kilo changes its namespace", async () => {
    const moved = edge({ gateway: { node: "edge-2" } }, { rotate: { wireguard: 2 } });
    await deploy({ hub: hub(), edge: moved });
    await eventually(async () => assert.deepEqual(await placed("edge"), ["edge-1 kilo", "edge-2 kilo-gateway"]));
    await assertKnownTo("hub", "edge");
    assert.equal(privateKeys.size, 5);
    assert(!("kilo.squat.ai/leader" in (await live.kube("edge").get("v1", "Node", "edge-1")).metadata.annotations));
    assertNoKeyIn(live.state());

    // In the same run, the hub's Kilo moves to a namespace of its own.
    const key = await appliedPrivateKey(live.kube("hub"));
    await deploy({ hub: hub({ namespace: "mesh" }), edge: edge({ gateway: undefined }) });
    await eventually(async () => assert.deepEqual(await placed("edge"), ["edge-1 kilo", "edge-2 kilo"]));
    assert.deepEqual([await peerNames("hub"), await peerNames("edge")], [[], []]);
    assert.match(printed, /Kilo moves from kube-system to mesh/);
    assert.deepEqual([await placed("hub"), await placed("hub", "mesh")], [[], ["hub-1 kilo-gateway"]]);
    assert.equal(atob((await live.kube("hub").get("v1", "Secret", "kilo-gateway", "mesh")).data.key), key);
    assert.deepEqual(await live.kube("hub").list("v1", "Secret", "kube-system"), []);
  });

  function assertNoKeyIn(text) {
    for (const key of privateKeys) {
      for (const form of [key, btoa(key), Buffer.from(key, "base64").toString("hex")]) assert(!text.includes(form));
    }
  }

  it("shows no private key in its output or state, nor the password behind one", async () => {
    assertNoKeyIn(printed + live.state());
    const { stdout } = await live.pulumi(["stack", "export", "--show-secrets"]);
    const passwords = JSON.parse(stdout).deployment.resources.filter(({ type }) => type.startsWith("random:"));
    assert.equal(passwords.length, 1);
    assert(!(printed + live.state()).includes(JSON.parse(passwords[0].outputs.result.plaintext)));
  });
});
