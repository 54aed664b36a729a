// The real master, worker and garbage collector, each from its applied pod and with its own account's rights.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { planFile } from "../../../fleet/plan";
import { finderAmong } from "../../../fleet/recording/found-labels";
import { programOf } from "../../../sandbox/tools/cache";
import { nfdPrograms } from "../../../sandbox/tools/nfd";
import { podFrom, relayApi } from "../../support/kubelet";
import { eventually, startLive } from "../../support/live";
import { Machine, removeNamespaces } from "../../support/network";
import { folderWith } from "../../support/offline";

const NAMESPACE = "node-feature-discovery";
const PREFIX = "feature.node.kubernetes.io/";
const TAINT = { key: "example.com/a100", effect: "NoSchedule" };
const DEDICATED = { key: "dedicated", value: "gpu", effect: "NoSchedule" };

/** A node's /sys, with one PCI device. */
function sysWith(deviceClass, vendor, device) {
  const files = Object.entries({
    class: deviceClass,
    vendor,
    device,
    subsystem_vendor: vendor,
    subsystem_device: device,
  });
  const folder = folderWith(
    Object.fromEntries(files.map(([name, id]) => [`bus/pci/devices/0000:01:00.0/${name}`, `0x${id}\n`])),
  );
  chmodSync(folder, 0o755);
  return folder;
}

function stack(nodeFeatureDiscovery, devicePlugin = { tolerations: [DEDICATED, TAINT] }) {
  const nodes = { gpu: { taints: [DEDICATED] }, plain: {} };
  return { "flotilla:clusters": { site: { context: "site", nodes, nodeFeatureDiscovery, devicePlugin } } };
}

const A100 = {
  labels: { "example.com/model": "a100" },
  labelsTemplate: "{{ range .pci.device }}card-{{ .device }}=true\n{{ end }}",
  taints: [TAINT],
  matchFeatures: [{ feature: "pci.device", matchExpressions: { device: { op: "In", value: ["20b0"] } } }],
};

describe("Node Feature Discovery from the applied pods", function () {
  this.timeout("20m");
  const running = {};
  const relays = [];
  let live;
  const kube = () => live.kube("site");
  const nodeNamed = (name) => kube().get("v1", "Node", name);
  const foundOn = async (name) =>
    Object.keys((await nodeNamed(name)).metadata.labels).filter((key) => key.startsWith(PREFIX));
  const pluginNodes = async () =>
    (await kube().list("v1", "Pod", "nvidia-device-plugin")).map(({ spec }) => spec.nodeName);

  /** Each pod has a network of its own, since all listen on one port. */
  async function start(app, nodeName?, volumes = {}) {
    const placed = await eventually(async () => {
      const pods = await kube().list("v1", "Pod", NAMESPACE, `app=${app}`);
      return pods.find(({ spec }) => spec.nodeName === (nodeName ?? spec.nodeName ?? "")) ?? false;
    });
    const machine = new Machine();
    relays.push(await relayApi(live.access("site").server, machine));
    await eventually(async () => /:6443/.test(await machine.run("ss", "--listening", "--tcp", "--numeric")));
    const { pod, withAccount } = await podFrom(live, "site", placed, { netns: machine.netns, volumes });
    const mounts = Object.fromEntries(nfdPrograms.map((tool) => [`/usr/bin/${tool.name}`, programOf(tool)]));
    const [{ name }] = placed.spec.containers;
    const started = { pod, name, main: await pod.start(name, withAccount({ user: 65534, mounts })) };
    running[[app, nodeName].join()] = started;
    return started;
  }

  async function stopAll() {
    await Promise.all(Object.values(running).map(({ pod }) => pod.stop()));
    for (const key of Object.keys(running)) delete running[key];
  }

  before(async () => {
    live = await startLive(stack({ rules: { a100: A100 } }));
    // The sandbox would label the nodes itself.
    await live.clusters.get("site").plane.stop(["agent"]);
    await live.up();
  });

  after(async () => {
    await stopAll();
    await Promise.all(relays.map((stop) => stop()));
    removeNamespaces();
    await live?.stop();
  });

  it("labels the node with a GPU, and the plugin lands there and nowhere else", async () => {
    assert.deepEqual([await foundOn("gpu"), await pluginNodes()], [[], []]);
    await start("nfd-master");
    await start("nfd-gc");
    await start("nfd-worker", "gpu", { "host-sys": sysWith("030200", "10de", "20b0") });
    await start("nfd-worker", "plain", { "host-sys": sysWith("030000", "8086", "46a6") });
    await eventually(async () => (await foundOn("plain")).includes(`${PREFIX}pci-8086.present`));
    await eventually(async () => (await pluginNodes()).length > 0);
    const { gpuLabels } = (await live.outputs()).clusters.site.nodeFeatureDiscovery;
    assert.deepEqual(
      Object.keys(gpuLabels),
      (await foundOn("gpu")).filter((key) => key.includes("pci-")),
    );
    assert.deepEqual(await pluginNodes(), ["gpu"]);
  });

  it("passes its probes, and is refused nothing", async () => {
    for (const { pod, name, main } of Object.values(running)) {
      await eventually(async () => (await pod.probe(name, "readiness")).status === 0, { seconds: 30 });
      assert.doesNotMatch(main.output, /forbidden/i);
    }
  });

  it("applies a rule, and gives no label that check does not expect", async () => {
    const { metadata, spec } = await nodeNamed("gpu");
    assert.deepEqual([metadata.labels["example.com/model"], metadata.labels[`${PREFIX}card-20b0`]], ["a100", "true"]);
    assert.ok(spec.taints.some(({ key }) => key === TAINT.key));
    assert.equal((await nodeNamed("plain")).metadata.labels["example.com/model"], undefined);
    const plan = await planFile(live.stackFile);
    const { mayFind } = finderAmong(plan.objectsOf(plan.stack.clusters[0]));
    assert.deepEqual(
      (await foundOn("gpu")).filter((key) => !mayFind(key)),
      [],
    );
  });

  it("takes what GPU feature discovery publishes in another namespace", async () => {
    const labels = { "nfd.node.kubernetes.io/node-name": "gpu" };
    const metadata = { name: "nvidia-features-for-gpu", namespace: "nvidia-device-plugin", labels };
    const spec = { labels: { "nvidia.com/gpu.count": "8" } };
    await kube().create({ apiVersion: "nfd.k8s-sigs.io/v1alpha1", kind: "NodeFeature", metadata, spec });
    await eventually(async () => (await nodeNamed("gpu")).metadata.labels["nvidia.com/gpu.count"] === "8");
  });

  it("forgets a node that is deleted", async () => {
    const { pod } = running["nfd-worker,plain"];
    await pod.stop();
    const stale = () => kube().find("nfd.k8s-sigs.io/v1alpha1", "NodeFeature", "plain", NAMESPACE);
    assert.ok(await stale());
    await kube().delete("v1", "Node", "plain");
    await eventually(async () => !(await stale()), { seconds: 30 });
  });

  it("prunes every label and taint that it has set", async () => {
    await live.setConfig(stack({ prune: true }, false));
    await live.clusters.get("site").plane.stop(["agent"]);
    await stopAll();
    await live.up();
    assert.deepEqual(await kube().list("v1", "Pod", NAMESPACE, "app in (nfd-master,nfd-worker)"), []);
    assert.notDeepEqual(await foundOn("gpu"), []);
    const { status, output } = await (await start("nfd-prune")).main.exited;
    assert.equal(status, 0, output);
    const { metadata, spec } = await nodeNamed("gpu");
    assert.deepEqual(
      Object.keys(metadata.labels).filter((key) => !/^(beta\.)?kubernetes\.io\//.test(key)),
      [],
    );
    assert.deepEqual(spec.taints, [DEDICATED]);
  });
});
