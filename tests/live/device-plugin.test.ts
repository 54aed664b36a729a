import assert from "node:assert/strict";
import { eventually, type Live, startLive } from "../support/live";
import { manifests, planOf } from "../support/offline";
import { GFD, MPS, PLUGIN, sharing, stackWith, WITH_MPS } from "../unit/device-plugin/support";

const NAMESPACE = "nvidia-device-plugin";

function stack(configs, firstNode = {}) {
  return {
    "flotilla:clusters": {
      // The case of https://github.com/NVIDIA/k8s-device-plugin/pull/1467: Bottlerocket brings its own plugin.
      mixed: {
        context: "mixed",
        nodes: {
          "node-1": { labels: { accelerator: "nvidia", ami: "al2023" }, ...firstNode },
          "node-2": { labels: { accelerator: "nvidia", ami: "bottlerocket" } },
          "node-3": { labels: { accelerator: "aws", ami: "bottlerocket" } },
        },
        devicePlugin: {
          nodeSelector: { accelerator: "nvidia" },
          plugin: { nodeSelector: { ami: "al2023" } },
          gfd: {},
          configs,
        },
      },
      // The smallest use: autoscaled GPU nodes, and nothing else.
      pooled: {
        context: "pooled",
        nodePools: {
          a100: { labels: { accelerator: "nvidia" }, taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }] },
        },
        devicePlugin: { nodeSelector: { accelerator: "nvidia" } },
      },
    },
  };
}

describe("device plugin on real clusters", () => {
  let live: Live;
  before(async () => {
    live = await startLive(stack({ default: sharing("timeSlicing") }));
    await live.up();
  });
  after(() => live?.stop());

  async function podsOf(cluster, name) {
    const pods = await live.kube(cluster).list("v1", "Pod", NAMESPACE);
    return pods.filter(({ metadata }) => metadata.ownerReferences[0].name === name);
  }
  const nodesOf = async (cluster, name) => (await podsOf(cluster, name)).map(({ spec }) => spec.nodeName).sort();

  it("runs the plugin on the first node, and feature discovery on the first two", async () => {
    assert.deepEqual(await nodesOf("mixed", PLUGIN), ["node-1"]);
    assert.deepEqual(await nodesOf("mixed", GFD), ["node-1", "node-2"]);
  });

  it("runs on a tainted pool of a cluster with no Node Feature Discovery, and exports its resource", async () => {
    assert.deepEqual(await nodesOf("pooled", PLUGIN), ["a100-pool"]);
    assert.deepEqual((await live.outputs()).clusters.pooled.devicePlugin, {
      namespace: NAMESPACE,
      resourceNames: ["nvidia.com/gpu"],
    });
  });

  it("lets each account do its job and no more", async () => {
    const may = async (account, verb, resource, namespace = undefined) => {
      const group = resource === "nodefeatures" ? "nfd.k8s-sigs.io" : "";
      const { status } = await live
        .kube("mixed")
        .request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {
          apiVersion: "authorization.k8s.io/v1",
          kind: "SubjectAccessReview",
          spec: {
            user: `system:serviceaccount:${NAMESPACE}:${account}`,
            resourceAttributes: { verb, group, resource, namespace },
          },
        });
      return status.allowed;
    };
    const [plugin, gfd] = await Promise.all(
      [PLUGIN, GFD].map(async (name) => (await podsOf("mixed", name))[0].spec.serviceAccountName),
    );
    for (const account of [plugin, gfd]) {
      assert.deepEqual([await may(account, "watch", "nodes"), await may(account, "patch", "nodes")], [true, false]);
    }
    assert.equal(await may(gfd, "create", "nodefeatures", NAMESPACE), true);
    assert.equal(await may(gfd, "create", "nodefeatures", "default"), false);
    assert.equal(await may(plugin, "create", "nodefeatures", NAMESPACE), false);
  });

  it("has the API server accept each variant's pods", async () => {
    const variants = [
      { ...WITH_MPS, hostNetwork: true, updateStrategy: "OnDelete", mps: { hostPID: false } },
      { migStrategy: "mixed", gfd: { securityContext: { privileged: false } }, existingConfigMap: "mine", mps: {} },
      { compatWithCPUManager: true, deviceListStrategy: ["cdi-cri", "volume-mounts"], nvidiaDriverRoot: "/opt" },
      { securityContext: { privileged: true }, configs: { a: {} }, helmRelease: { name: "nvdp" } },
      { staticManifest: true },
    ];
    const kube = live.kube("pooled");
    for (const variant of variants) {
      const sets = manifests((await planOf(stackWith(variant))).recording, "DaemonSet");
      assert.notEqual(sets.length, 0);
      for (const set of sets) {
        const metadata = { ...set.metadata, name: "variant" };
        await kube.apply({ ...set, metadata }, { dryRun: true });
        const spec = { ...set.spec.template.spec, serviceAccountName: "default" };
        await kube.apply({ apiVersion: "v1", kind: "Pod", metadata, spec }, { dryRun: true });
      }
    }
  });

  it("is not ready while the only node for the plugin lacks a declared label, and is with a pool at zero", async () => {
    async function faults() {
      const { code, stdout } = await live.flotilla(["status", "--stack", "test", "--json"]);
      const lines = JSON.parse(stdout).clusters.flatMap(({ name, objects }) =>
        objects.filter(({ ready }) => !ready).map(({ object, reasons }) => `${name}: ${object} ${reasons.join("; ")}`),
      );
      return [code, ...lines];
    }
    await live.kubectl("pooled", ["delete", "node", "a100-pool"]);
    await live.kubectl("mixed", ["label", "node", "node-1", "ami-"]);
    await eventually(async () => (await podsOf("mixed", PLUGIN)).length === 0);
    await eventually(async () =>
      assert.deepEqual(await faults(), [
        1,
        "mixed: Node node-1 lacks the label ami=al2023",
        `mixed: DaemonSet ${NAMESPACE}/${PLUGIN} has no pod on node-1, which lacks the label ami=al2023`,
      ]),
    );
    await live.kubectl("mixed", ["label", "node", "node-1", "ami=al2023"]);
    await eventually(async () => assert.deepEqual(await faults(), [0]));
  });

  it("rolls the pods in place when a node moves to MPS, and starts the daemon once that node is labelled", async () => {
    const kube = live.kube("mixed");
    const [before] = await podsOf("mixed", PLUGIN);
    await live.setConfig(
      stack({ default: sharing("timeSlicing"), mps: sharing("mps") }, { devicePlugin: { config: "mps" } }),
    );
    const { changes } = await live.up();
    assert.deepEqual(changes.map(({ op, name }) => `${op} ${name}`).sort(), [
      "create mixed/device-plugin/mps",
      "update mixed/device-plugin/configs",
      "update mixed/device-plugin/gfd",
      "update mixed/device-plugin/plugin",
      "update mixed/nodes/node-1",
    ]);
    const [now] = await podsOf("mixed", PLUGIN);
    assert.notEqual(now.metadata.uid, before.metadata.uid);
    assert.equal(now.metadata.ownerReferences[0].uid, before.metadata.ownerReferences[0].uid);
    assert.equal((await kube.get("v1", "Node", "node-1")).metadata.labels["nvidia.com/device-plugin.config"], "mps");

    assert.deepEqual(await nodesOf("mixed", MPS), []);
    await live.kubectl("mixed", ["label", "node", "node-1", "nvidia.com/mps.capable=true"]);
    await eventually(async () => assert.deepEqual(await nodesOf("mixed", MPS), ["node-1"]));
  });
});
