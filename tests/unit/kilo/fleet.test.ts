import assert from "node:assert/strict";
import { join } from "node:path";
import { Fleet } from "../../../fleet";
import { kilo } from "../../../fleet/features/kilo";
import { linksOf } from "../../../fleet/features/kilo/links";
import { mermaid } from "../../../fleet/features/kilo/mermaid";
import { offlineArgs } from "../../../fleet/plan";
import { placements } from "../../../fleet/recording/placement";
import { east, edge, hub } from "../../support/mesh";
import {
  flotilla,
  folderWith,
  manifest,
  manifests,
  planOf,
  recordComponent,
  stackFileText,
} from "../../support/offline";

const recordingOf = async (clusters, rest = {}) => (await planOf({ clusters, ...rest })).recording;
const pairsOf = (recording) => linksOf(recording).map(({ from, to }) => `${from} ${to}`);

async function changed(before, after) {
  const textsOf = async (clusters) =>
    new Map((await recordingOf(clusters)).resources.map(({ name, inputs }) => [name, JSON.stringify(inputs)]));
  const [old, now] = [await textsOf(before), await textsOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])].filter((name) => old.get(name) !== now.get(name)).sort();
}

describe("the fleet's mesh", () => {
  it("links the hub with each spoke by a Peer on both sides", async () => {
    const recording = await recordingOf({
      hub: hub(),
      east: east({ advertise: ["nodes"] }),
      edge: edge({ advertise: [] }),
    });
    assert.deepEqual(pairsOf(recording), ["east hub", "edge hub"]);
    assert.deepEqual(manifest(recording, "Peer", "hub", "edge").spec, {
      publicKey: "placeholder~hub~wireguard~1~hub-1~private-key~public",
      allowedIPs: ["10.4.0.0/24", "10.10.0.0/16", "10.11.0.0/16"],
      endpoint: { dnsOrIP: { ip: "198.51.100.10" }, port: 51820 },
    });
    assert.deepEqual(manifest(recording, "Peer", "east", "hub").spec.allowedIPs, ["10.4.1.0/24", "192.168.20.0/24"]);
    // https://github.com/squat/kilo/issues/88
    assert(
      manifest(recording, "DaemonSet", "kilo", "east").spec.template.spec.containers[0].args.includes(
        "--subnet=10.4.1.0/24",
      ),
    );
  });

  // https://github.com/squat/kilo/issues/82
  it("lets a spoke behind NAT roam from a placeholder endpoint, with keepalives on both gateways", async () => {
    const recording = await recordingOf({ hub: hub(), edge: edge() });
    const { endpoint, persistentKeepalive } = manifest(recording, "Peer", "edge").spec;
    assert.deepEqual([endpoint, persistentKeepalive], [{ dnsOrIP: { ip: "127.0.0.1" }, port: 9 }, 25]);
    for (const node of ["hub-1", "edge-1"]) {
      const { annotations } = manifest(recording, "Node", node).metadata;
      const kilo = Object.entries(annotations).filter(([key]) => key.startsWith("kilo.squat.ai/"));
      assert.deepEqual(kilo.sort(), [
        ["kilo.squat.ai/leader", "true"],
        ["kilo.squat.ai/persistent-keepalive", "25"],
      ]);
    }
  });

  it("lets a gateway roam whose endpoint is forwarded to another port", async () => {
    const recording = await recordingOf({ hub: hub({ listenPort: 4500 }), edge: edge() });
    const { endpoint, persistentKeepalive } = manifest(recording, "Peer", "hub").spec;
    assert.deepEqual([endpoint.port, persistentKeepalive], [51820, 25]);
  });

  it("links spokes once, whichever names the other, and without a hub too", async () => {
    const clusters = { east: east({ links: ["edge"] }), edge: edge({ links: ["east"] }) };
    assert.deepEqual(pairsOf(await recordingOf(clusters)), ["east edge"]);
    assert.deepEqual(pairsOf(await recordingOf({ ...clusters, hub: hub() })), ["east edge", "east hub", "edge hub"]);
  });

  it("drops the links of a retired cluster", async () => {
    for (const retire of [true, "dead"]) {
      const recording = await recordingOf({
        hub: hub(),
        east: east({}, { retire }),
        edge: edge({ links: ["east"] }),
      });
      assert.deepEqual(
        manifests(recording, "Peer")
          .map(({ metadata }) => metadata.name)
          .sort(),
        ["edge", "hub"],
      );
    }
  });

  it("changes nothing elsewhere for a new cluster but the hub's Peer, also for the first behind NAT", async () => {
    const names = await changed({ hub: hub(), east: east() }, { hub: hub(), east: east(), edge: edge() });
    assert.deepEqual(
      names.filter((name) => !name.startsWith("edge/")),
      ["hub/kilo/peer-edge"],
    );
  });

  it("changes nothing when a cluster is renamed and keeps its id", async () => {
    const names = await changed({ hub: hub(), edge: edge() }, { hub: hub(), west: edge({}, { id: "edge" }) });
    assert.deepEqual(
      names.filter((name) => name.includes("/kilo")),
      [],
    );
  });

  // https://github.com/squat/kilo/issues/79
  it("rotates the key, the gateway's pod and the far Peer, and nothing else", async () => {
    const rotated = edge({}, { rotate: { wireguard: 2 } });
    assert.deepEqual(await changed({ hub: hub(), edge: edge() }, { hub: hub(), edge: rotated }), [
      "edge/kilo/gateway-daemon-set",
      "edge/kilo/gateway-key",
      "edge/kilo/gateway-secret",
      "hub/kilo/peer-edge",
    ]);
  });

  it("takes a gateway's key from the stack's secrets", async () => {
    const gateway = { node: "edge-1", privateKeyFrom: "edge-key" };
    const recording = await recordingOf({ hub: hub(), edge: edge({ gateway }) }, { secrets: { "edge-key": "v1" } });
    assert.match(
      manifest(recording, "Secret", "kilo-gateway", "edge").stringData.key,
      /^placeholder~secrets~edge-key~v1/,
    );
    assert.match(manifest(recording, "Peer", "edge").spec.publicKey, /edge-key~v1.*public$/);
  });

  it("puts one pod on each node and pool of a mixed cluster", async () => {
    const userspace = { kilo: { wireguard: "userspace" } };
    const nodes = {
      "edge-1": userspace,
      "edge-2": userspace,
      "edge-3": { taints: [{ key: "a", effect: "NoExecute" }] },
    };
    const nodePools = { old: { labels: { "nkml.squat.ai/wireguard": "false" } }, new: {} };
    const plan = await planOf({ clusters: { edge: edge({ wireguard: "mixed" }, { nodes, nodePools }) } });
    const [cluster] = plan.stack.clusters;
    const rows = placements(cluster, plan.objectsOf(cluster)).map(({ workload: { inputs }, hosts }) => [
      inputs.metadata.name,
      inputs.spec.template.spec.containers.length,
      hosts.map(({ name }) => name),
    ]);
    assert.deepEqual(rows, [
      ["kilo", 1, ["edge-3", "new"]],
      ["kilo-userspace", 2, ["edge-2", "old"]],
      ["kilo-gateway", 2, ["edge-1"]],
    ]);
  });

  it("tells other components what to wait for", async () => {
    const { stack } = await planOf({
      clusters: { hub: hub({ cni: "kilo" }), edge: edge(), lone: { context: "lone", kilo: {} } },
    });
    const [edgeCluster, hubCluster, lone] = stack.clusters;
    const names = new Map();
    let mesh;
    await recordComponent(() => {
      const transformations = [({ resource, name }) => void names.set(resource, name)];
      mesh = kilo.offers.mesh(
        stack,
        new Fleet("fleet", offlineArgs(stack, { secrets: {} }), { transformations }).components.kilo,
      );
    });
    const namesOf = (resources) => resources.map((each) => names.get(each));
    assert.deepEqual(namesOf(mesh.linkToHub(edgeCluster)), [
      "hub/kilo/gateway-daemon-set",
      "edge/kilo/gateway-daemon-set",
      "hub/kilo/peer-edge",
      "edge/kilo/peer-hub",
    ]);
    assert.deepEqual(namesOf(mesh.podNetwork(hubCluster)), ["hub/kilo/daemon-set", "hub/kilo/gateway-daemon-set"]);
    assert.deepEqual([mesh.linkToHub(lone), mesh.podNetwork(edgeCluster)], [[], []]);
  });
});

describe("the mesh's links", () => {
  const clusters = {
    hub: hub({ gateway: { node: "hub-1", endpoint: "[2001:db8::1]:51820" } }),
    edge: edge({ advertise: [] }),
  };

  it("are read from a recording's JSON", async () => {
    const recording = JSON.parse(JSON.stringify(await recordingOf(clusters)));
    assert.deepEqual(linksOf(recording), [
      {
        from: "edge",
        to: "hub",
        fromRanges: ["10.4.2.0/24"],
        toRanges: ["10.4.0.0/24", "10.10.0.0/16", "10.11.0.0/16"],
        fromEndpoint: undefined,
        toEndpoint: "[2001:db8::1]:51820",
      },
    ]);
  });

  it("are drawn with their changes, and with text kept as text", () => {
    const diagram = mermaid({
      clusters: [
        { id: "end", hub: true, lines: ['a"]<b>`#'] },
        { id: "new-1", change: "added" },
      ],
      links: [
        { from: "end", to: "new-1", fromEndpoint: "a:1", change: "added" },
        { from: "end", to: "gone", fromEndpoint: "a:1", toEndpoint: "b:1", change: "removed" },
      ],
    });
    assert.deepEqual(diagram.replace(/ stroke.*/g, "").split("\n  "), [
      "flowchart LR",
      'c_end[["a#34;#93;#60;b#62;#96;#35;"]]',
      'c_new_1["new-1<br>(added)"]',
      "style c_new_1",
      'c_gone["gone"]',
      'c_new_1 -->|"added"| c_end',
      "linkStyle 0",
      'c_gone <-->|"removed"| c_end',
      "linkStyle 1",
    ]);
  });

  it("are listed by flotilla check, and drawn with --graph", () => {
    const file = join(folderWith({ "stack.yaml": stackFileText({ clusters }) }), "stack.yaml");
    const { stdout } = flotilla(["check", "--file", file]);
    assert.match(
      stdout,
      /Links\n +hub <-> edge +hub +\[2001:db8::1\]:51820 +10\.4\.0\.0\/24, .*\n +edge +behind NAT +10\.4\.2\.0\/24\n/,
    );
    assert.match(
      flotilla(["check", "--graph", "--file", file]).stdout,
      /^flowchart LR\n.*behind NAT.*\n.*\n {2}c_edge --> c_hub\n$/,
    );
  });
});
