import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { type Live, startLive } from "../support/live";

// Like Kilo, it tolerates every taint, so a dead node still counts as one of its nodes.
const devicePlugin = { nodeSelector: { gpu: "yes" }, tolerations: [{ operator: "Exists" }] };
const site = (context, wave, rest = {}) => ({
  context,
  wave,
  nodes: { n1: { labels: { gpu: "yes" } } },
  devicePlugin,
  ...rest,
});
const version = (tag) => ({ overrides: { devicePlugin: { tag } } });

describe("a staged rollout", () => {
  let live: Live;
  const daemonSet = async (cluster) => (await live.kube(cluster).list("apps/v1", "DaemonSet"))[0];
  const tagOn = async (cluster) => (await daemonSet(cluster)).spec.template.spec.containers[0].image.split(":")[1];
  const fleet = (tag, canary, wave = 1) => ({
    "flotilla:images": version(tag),
    "flotilla:clusters": { canary: site("canary", 0, canary), rest: site("rest", wave) },
  });

  before(async () => {
    live = await startLive(fleet("v0.19.3", { images: version("v0.20.0") }));
  });
  after(() => live?.stop());

  it("finishes the first wave before it starts the next, each with its own version", async () => {
    const { changes } = await live.up();
    const order = changes.map(({ name }) => name.split("/")[0]).filter((id) => id === "canary" || id === "rest");
    assert.deepEqual(order, order.toSorted());
    assert.deepEqual([await tagOn("canary"), await tagOn("rest")], ["v0.20.0", "v0.19.3"]);
  });

  it("stops at a failed wave, even when told to continue on errors, and status says why", async () => {
    await live.setConfig(fleet("v0.20.1", { readiness: { timeoutSeconds: 3 } }));
    await live.clusters.get("canary").plane.stop(["kwok"]);
    const conditions = [{ type: "Ready", status: "Unknown", message: "Kubelet stopped posting node status." }];
    await live
      .kube("canary")
      .patch({ apiVersion: "v1", kind: "Node", metadata: { name: "n1" }, status: { conditions } }, "status");
    for (const flags of [[], ["--continue-on-error"]]) {
      assert.notEqual((await live.pulumi(["up", "--yes", "--skip-preview", ...flags])).code, 0);
      assert.deepEqual([await tagOn("canary"), await tagOn("rest")], ["v0.20.1", "v0.19.3"], `with flags [${flags}]`);
    }
    // Pulumi 3.280 crashes under that flag, and leaves its lock behind.
    await live.pulumi(["cancel", "--yes"]);

    const { code, stdout } = await live.flotilla(["status", "--stack", "test", "--json"]);
    const [canary, rest] = JSON.parse(stdout).clusters;
    assert.deepEqual([code, canary.state, rest.state], [1, "not-ready", "ready"]);
    assert.deepEqual(
      canary.objects.filter(({ ready }) => !ready).map(({ object }) => object.split(" ")[0]),
      ["Node", "DaemonSet"],
    );
    assert.match(stdout, /Kubelet stopped posting node status/);
  });

  it("goes past a dead node where the policy allows it, and a cluster changes its wave without a replacement", async () => {
    const { uid } = (await daemonSet("rest")).metadata;
    // Not through setConfig, which would bring the node back to life.
    writeFileSync(
      live.stackFile,
      JSON.stringify({ config: fleet("v0.20.1", { readiness: { allowDeadNodes: true } }, 2) }),
    );
    const { changes } = await live.up();
    assert.deepEqual(
      changes.filter(({ type }) => !type.endsWith(":Wave")).map(({ op, name }) => `${op} ${name}`),
      ["update canary/device-plugin/plugin", "update rest/device-plugin/plugin"],
    );
    assert.deepEqual([await tagOn("rest"), (await daemonSet("rest")).metadata.uid], ["v0.20.1", uid]);
  });
});
