// Kilo's real agent on a kubeadm hub and a k3s spoke behind NAT. Run it with `npm run test:kg`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ACCOUNT_DIR, API_PORT } from "../support/kubelet";
import { eventually, startLive } from "../support/live";
import { ALICE, appliedPrivateKey, edge, hub, PEER } from "../support/mesh";
import { Internet, removeNamespaces } from "../support/network";
import { folderWith } from "../support/offline";
import { Pod } from "../support/pod";
import { Agent } from "./agent";

const RESYNC_SECONDS = 30;

function fleet({ peers = {}, advertise = ["pods", "services"], generation = 1 } = {}) {
  const wireguard = "userspace";
  return {
    hub: hub({ wireguard, peers }),
    edge: edge({ wireguard, advertise }, { rotate: { wireguard: generation } }),
  };
}

/** As kubeadm writes it. */
const KUBE_PROXY = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "kube-proxy", namespace: "kube-system" },
  data: {
    "kubeconfig.conf": JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      clusters: [
        {
          name: "default",
          cluster: { server: `https://127.0.0.1:${API_PORT}`, "certificate-authority": `${ACCOUNT_DIR}/ca.crt` },
        },
      ],
      users: [{ name: "default", user: { tokenFile: `${ACCOUNT_DIR}/token` } }],
      contexts: [{ name: "default", context: { cluster: "default", user: "default" } }],
      "current-context": "default",
    }),
  },
};

describe("kg, from the applied pods", () => {
  const peers = { laptop: { publicKey: ALICE.publicKey, allowedIps: ["10.5.0.1/32"] } };
  let live;
  let internet;
  let hubGateway: Agent;
  let edgeGateway: Agent;
  let edgeWorker: Agent;
  let laptop: Pod;
  const agents = () => [hubGateway, edgeGateway, edgeWorker].filter(Boolean);
  const carries = (from: Agent, to: Agent, seconds?) => from.node.pod.reaches(to.node.podAddress, seconds);

  async function deploy(options) {
    await live.setConfig({ "flotilla:clusters": fleet(options) });
    await live.up();
  }

  /** The link answers all the while, and neither gateway sets its device up anew. */
  async function holdsThrough(resyncs: number) {
    const resets = [hubGateway.resets, edgeGateway.resets];
    const reconciles = await hubGateway.metric("kilo_reconciles_total");
    const end = Date.now() + resyncs * RESYNC_SECONDS * 1000;
    while (Date.now() < end || (await hubGateway.metric("kilo_reconciles_total")) < reconciles + resyncs) {
      assert(await carries(hubGateway, edgeGateway, 10), "A packet was lost");
      await sleep(1000);
    }
    assert.deepEqual([hubGateway.resets, edgeGateway.resets], resets);
  }

  before(async () => {
    assert(
      process.env.FLOTILLA_KG,
      "FLOTILLA_KG is not set. Set it to the path of Kilo's kg binary; see docs/testing.md.",
    );
    const clusters = fleet();
    live = await startLive({ "flotilla:clusters": clusters });
    await live.kube("hub").apply(KUBE_PROXY, { force: true });
    await live.up();
    internet = new Internet();
    const hubSite = await internet.addSite("198.51.100.10", clusters.hub, live.kube("hub"));
    const edgeSite = await internet.addSite("198.51.100.30", clusters.edge, live.kube("edge"));
    hubGateway = new Agent(live, "hub", hubSite["hub-1"]);
    edgeGateway = new Agent(live, "edge", edgeSite["edge-1"]);
    edgeWorker = new Agent(live, "edge", edgeSite["edge-2"]);
  });

  afterEach(function () {
    if (this.currentTest.state !== "failed") return;
    for (const { node, kg } of agents()) console.error(`--- kg on ${node.name}\n${kg?.output}`);
  });

  after(async () => {
    await Promise.all([...agents().map((agent) => agent.stop()), laptop?.stop()]);
    removeNamespaces();
    await live?.stop();
  });

  it("becomes ready with its account's rights and the Secret's key, and only gateways lead", async () => {
    // One after another: agents that start together resync together, which hides a flapping link.
    for (const agent of [edgeWorker, hubGateway, edgeGateway]) {
      await agent.start();
      await eventually(() => agent.passes("readiness"));
      assert(await agent.passes("liveness"));
      await sleep(7000);
    }
    await eventually(async () => (await edgeWorker.metric("kilo_leader")) === 0);
    const { annotations } = (await live.kube("edge").get("v1", "Node", "edge-1")).metadata;
    assert.equal(annotations["kilo.squat.ai/key"], (await live.kube("hub").get(...PEER, "edge")).spec.publicKey);
    assert.notEqual(await edgeWorker.wg("private-key"), await appliedPrivateKey(live.kube("edge")));
  });

  it("lets the hub connect first, to the spoke's API server at its gateway's WireGuard address", async () => {
    const { ca, token } = live.access("edge");
    const { address } = (await live.outputs()).clusters.edge.kilo.gateway;
    const curl = [
      ...["curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "10"],
      ...["--cacert", join(folderWith({ ca }), "ca"), "--header", `Authorization: Bearer ${token}`],
      ...["--resolve", `kubernetes:${API_PORT}:${address}`, `https://kubernetes:${API_PORT}/api/v1/nodes/edge-2`],
    ];
    assert.equal(JSON.parse(await eventually(() => hubGateway.node.pod.run(...curl))).metadata.name, "edge-2");
    assert.match(await hubGateway.wg("endpoints"), /198\.51\.100\.30:4\d{4}$/);
  });

  it("carries pod traffic both ways, also for a node that is no gateway", async () => {
    await eventually(() => carries(hubGateway, edgeWorker));
    await eventually(() => carries(edgeWorker, hubGateway));
  });

  it("drops what a node sends from its own address, which is not advertised", async () => {
    assert.equal(await edgeGateway.node.machine.reaches(hubGateway.node.podAddress), false);
  });

  it("holds the link through three resyncs", () => holdsThrough(3));

  it("keeps the spoke when another Peer arrives, which has no endpoint and does not connect", async () => {
    const endpoint = (await hubGateway.wg("endpoints")).trim();
    const resets = hubGateway.resets;
    await deploy({ peers });
    await eventually(
      async () => hubGateway.resets > resets && (await hubGateway.wg("peers")).includes(ALICE.publicKey),
    );
    assert((await hubGateway.wg("endpoints")).includes(endpoint));
    await eventually(() => carries(hubGateway, edgeGateway), { seconds: 30 });
    await holdsThrough(2);
  });

  it("applies edits to a Peer that has never connected, and lets that laptop in", async () => {
    peers.laptop.allowedIps = ["10.5.0.2/32"];
    await deploy({ peers });
    await eventually(async () => (await hubGateway.wg("allowed-ips")).includes("10.5.0.2/32"));

    const { publicKey, endpoint, allowedIps } = (await live.outputs()).clusters.hub.kilo.gateway;
    const machine = internet.addHost("198.51.100.77");
    laptop = new Pod({ containers: [{ name: "wg", securityContext: { privileged: true } }] }, { netns: machine.netns });
    await laptop.start("wg", { entrypoint: ["wireguard-go", "-f", "wg0"], files: { "/key": ALICE.privateKey } });
    const peer = [
      "peer",
      publicKey,
      "endpoint",
      endpoint,
      "allowed-ips",
      allowedIps.join(),
      "persistent-keepalive",
      "25",
    ];
    await eventually(
      async () => (await laptop.exec("wg", ["wg", "set", "wg0", "private-key", "/key", ...peer])).status === 0,
    );
    machine.sh("ip address add 10.5.0.2/32 dev wg0; ip link set wg0 up; ip route add 10.10.0.0/16 dev wg0");
    await eventually(() => machine.reaches(hubGateway.node.podAddress));
  });

  it("follows a rotation, and with advertise: [] still reaches the gateway but no pod", async () => {
    await deploy({ peers, advertise: [], generation: 2 });
    await edgeGateway.stopPod();
    await edgeGateway.start();
    await eventually(() => hubGateway.node.pod.reaches("10.4.2.1"));
    assert.equal(await edgeGateway.wg("private-key"), await appliedPrivateKey(live.kube("edge")));
    await eventually(() => carries(edgeWorker, hubGateway));
    assert.equal(await carries(hubGateway, edgeWorker), false);
  });

  it("fails its liveness probe once a restarted sidecar has made a new interface, and then recovers", async () => {
    await edgeGateway.sidecar.stop("SIGTERM");
    await edgeGateway.startSidecar();
    await eventually(() => edgeGateway.node.machine.run("ip", "link", "show", "kilo0"));
    assert.equal(await edgeGateway.passes("liveness"), false);
    await edgeGateway.kg.stop("SIGTERM");
    await edgeGateway.startKg();
    await eventually(() => hubGateway.node.pod.reaches("10.4.2.1"));
    assert(await edgeGateway.passes("liveness"));
  });

  it("is not ready on a gateway that another node has displaced as leader", async () => {
    await eventually(() => edgeGateway.passes("readiness"));
    const annotations = ["kilo.squat.ai/leader=true", "kilo.squat.ai/force-endpoint=198.51.100.30:51820"];
    await live.kubectl("edge", ["annotate", "node", "edge-2", ...annotations]);
    await eventually(async () => !(await edgeGateway.passes("readiness")));
    await assert.rejects(live.preview(), /edge-2 has the annotation kilo\.squat\.ai\/leader/);
  });

  it("never logs a private key", async () => {
    assert(!hubGateway.kg.output.includes(await appliedPrivateKey(live.kube("hub"))));
    assert(!edgeGateway.kg.output.includes(await appliedPrivateKey(live.kube("edge"))));
  });
});
