// From clusters with nothing on them to a running job. The tests build on each other, in order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { KUEUE_API } from "../../components/kueue";
import { RUN_FOR } from "../../sandbox/cluster/stages";
import { jobManifest, spokeThatRan } from "../../sandbox/first-job";
import { eventually, type Live, startLive } from "../support/live";
import { assertHidden } from "../support/secrets";
import { object, podSpec, workload } from "../unit/objects/support";

const GPU = "feature.node.kubernetes.io/pci-10de.present";
const TOKEN = "nvcr-58e1c04b7a9d3f26";
const CLUSTERS = ["hub", "gpu", "cpu"];

function stack({ install = {}, gpu = {}, cpu = {} } = {}) {
  const setUp = object("batch/v1", "Job", "team/set-up", {
    spec: { template: { spec: podSpec({ restartPolicy: "Never" }) } },
  });
  return {
    "flotilla:secrets": { nvcr: TOKEN },
    "flotilla:images": { logins: { "nvcr.io": { user: "$oauthtoken", passwordFrom: "nvcr" } } },
    "flotilla:kueue": {
      mode: "direct",
      install,
      flavors: { gpu: { nodeLabels: { [GPU]: "true" } }, cpu: {} },
      queues: {
        training: { namespaces: ["team"], flavors: ["gpu"] },
        batch: { namespaces: ["team"], flavors: ["cpu"] },
      },
    },
    "flotilla:clusters": {
      hub: { role: "hub", context: "hub", objects: { "set-up": setUp } },
      gpu: {
        context: "gpu",
        nodeFeatureDiscovery: {},
        devicePlugin: { gfd: {}, createRuntimeClass: true },
        kueue: { quotas: { training: { gpu: { cpu: 8, memory: "8Gi", "nvidia.com/gpu": 8 } } } },
        ...gpu,
      },
      cpu: { context: "cpu", kueue: { quotas: { batch: { cpu: { cpu: 1, memory: "8Gi" } } }, ...cpu } },
    },
  };
}

describe("bare clusters", () => {
  let live: Live;
  const changed = ({ changes }) => changes.map(({ op, name }) => `${op} ${name}`).sort();
  const kueueLog = (cluster) => readFileSync(join(live.folder, "logs", `${cluster}.kueue.log`), "utf8");
  const pidOf = (cluster) => live.clusters.servers.pidOf(`${cluster}.kueue`);

  function submit(name, queue, requests, annotations = {}) {
    const job = jobManifest({ name, namespace: "team", queue, requests });
    job.spec.template.metadata = { annotations };
    return live.kube("hub").create(job);
  }

  const spokeOf = async (...job) => spokeThatRan(live.kube("hub").client, await submit(...job));

  async function refusal(config) {
    await live.setConfig(config, { provide: false });
    const { code, output } = await live.pulumi(["preview"]);
    assert.notEqual(code, 0, output);
    return output;
  }

  before(async () => {
    live = await startLive(stack());
  });
  after(() => live?.stop());

  it("lack Kueue, which is one problem for each, and the fix is the key", async () => {
    const output = await refusal(stack({ install: false, gpu: { nodeFeatureDiscovery: false } }));
    assert.match(output, /has 4 problems/);
    assert.equal(output.match(/add install: \{\} to flotilla:kueue/g).length, 3);
    assert.match(output, /add nodeFeatureDiscovery: \{\} to this cluster/);
  });

  it("get no second Node Feature Discovery", async () => {
    const kube = live.kube("gpu");
    await kube.create(workload("Deployment", "default/operator-nfd", {}, { command: ["nfd-master"] }));
    assert.match(await refusal(stack()), /has 1 problem.*runs already, as Deployment default\/operator-nfd/s);
    await kube.delete("apps/v1", "Deployment", "operator-nfd", "default");
  });

  it("run a Job from the hub on a GPU after one up", async () => {
    await live.setConfig(stack());
    for (const cluster of CLUSTERS)
      assert.equal(await live.kube(cluster).client.serves({ apiVersion: KUEUE_API, kind: "ClusterQueue" }), false);
    const { code, output } = await live.pulumi(["up", "--yes", "--diff"]);
    assert.equal(code, 0, output);
    assert.equal(await spokeOf("first", "training", { cpu: "1", "nvidia.com/gpu": "1" }), "gpu");
    const { data } = await live.kube("gpu").get("v1", "Secret", "flotilla-pull-nvcr.io", "nvidia-device-plugin");
    assert.deepEqual(JSON.parse(atob(data[".dockerconfigjson"])), {
      auths: { "nvcr.io": { username: "$oauthtoken", password: TOKEN } },
    });
    assertHidden({ TOKEN }, { output, state: live.state() });
  });

  it("then preview no change, and are ready", async () => {
    assert.doesNotMatch((await live.preview(["--expect-no-changes"])).output, /Code: /);
    const { code, output } = await live.flotilla(["status", "--stack=test"]);
    assert.equal(code, 0, output);
    const pods = await live.kube("gpu").list("v1", "Pod", "nvidia-device-plugin");
    assert.deepEqual(
      pods.map(({ spec }) => spec.runtimeClassName),
      ["nvidia", "nvidia"],
    );
  });

  it("keep a pod running for as long as it asks, so that a queue fills", async () => {
    const long = await submit("long", "batch", { cpu: "1" }, { [RUN_FOR]: "1h" });
    const phases = async () => (await live.kube("cpu").list("v1", "Pod", "team")).map(({ status }) => status.phase);
    await eventually(async () => (await phases()).includes("Running"));
    const next = await submit("next", "batch", { cpu: "1" }, { [RUN_FOR]: "1s" });
    await eventually(
      async () => (await live.kube("cpu").get(KUEUE_API, "ClusterQueue", "batch")).status.pendingWorkloads === 1,
    );
    await sleep(2000);
    assert.deepEqual(await phases(), ["Running"]);
    await live.kube("hub").delete("batch/v1", "Job", long.metadata.name, "team");
    assert.equal(await spokeThatRan(live.kube("hub").client, next), "cpu");
  });

  it("restart one cluster's Kueue with a changed setting, and no other's", async () => {
    const before = CLUSTERS.map(pidOf);
    await live.setConfig(
      stack({ cpu: { install: { version: "0.18.1", config: { waitForPodsReady: { timeout: "7m" } } } } }),
    );
    assert.deepEqual(changed(await live.up()), ["update cpu/kueue/install/release"]);
    assert.deepEqual(
      CLUSTERS.map((name, index) => pidOf(name) === before[index]),
      [true, true, false],
    );
    assert.deepEqual(
      CLUSTERS.map((name) => /timeout: 7m0s/.test(kueueLog(name))),
      [false, false, true],
    );
    assert.equal(await spokeOf("second", "batch", { cpu: "1" }), "cpu");
  });

  it("refuse to skip a minor version, or to go back one", async () => {
    const output = await refusal(stack({ install: { version: "0.19.0" }, cpu: { install: { version: "0.17.8" } } }));
    assert.match(output, /On cluster hub, Kueue cannot go from 0\.17\.8 to 0\.19\.0/);
    assert.match(output, /On cluster cpu, Kueue cannot go back from 0\.18\.1 to 0\.17\.8/);
  });

  it("keep Kueue and somebody else's queue after destroy, with nothing terminating", async () => {
    await live.setConfig(stack({ cpu: { install: { version: "0.18.1" } } }));
    await live
      .kube("cpu")
      .create({ apiVersion: KUEUE_API, kind: "ClusterQueue", metadata: { name: "theirs" }, spec: {} });
    await live.destroy();
    for (const cluster of CLUSTERS) {
      const kinds =
        "clusterqueues,localqueues,resourceflavors,admissionchecks,multikueueclusters,namespaces,crds,deployments,daemonsets";
      const { items } = JSON.parse(await live.kubectl(cluster, ["get", kinds, "--all-namespaces", "--output=json"]));
      assert.deepEqual(
        items.filter(({ metadata }) => metadata.deletionTimestamp),
        [],
      );
      const left = items.filter(({ kind }) => !/Namespace|Definition/.test(kind)).map(({ metadata }) => metadata.name);
      assert.deepEqual(left, [...(cluster === "cpu" ? ["theirs"] : []), "kueue-controller-manager"]);
    }
  });

  it("pick the releases up again, and restart none that is as it was", async () => {
    const before = pidOf("hub");
    await live.up();
    assert.equal(pidOf("hub"), before);
    assert.equal(await spokeOf("third", "batch", { cpu: "1" }), "cpu");
    assert.deepEqual((await live.preview()).changes, []);
  });

  it("lose Node Feature Discovery's labels under prune", async () => {
    await live.setConfig(
      stack({
        gpu: { nodeFeatureDiscovery: { prune: true }, devicePlugin: { nodeSelector: { own: "yes" } } },
        cpu: { install: { version: "0.18.1" } },
      }),
    );
    const label = async () => (await live.kube("gpu").get("v1", "Node", "node-1")).metadata.labels[GPU];
    assert.equal(await label(), "true");
    assert.match((await live.up()).output, /Flavor gpu selects the label .* will not set/);
    await eventually(async () => (await label()) === undefined);
  });
});

describe("a cluster whose Kueue came from plain manifests", () => {
  let live: Live;
  const config = (install) => ({
    "flotilla:kueue": {
      mode: "local",
      install,
      flavors: { cpu: {} },
      queues: { batch: { namespaces: ["team"], flavors: ["cpu"] } },
    },
    "flotilla:clusters": {
      site: { context: "site", kueue: { quotas: { batch: { cpu: { cpu: 1, memory: "1Gi" } } } } },
    },
  });
  after(() => live?.stop());

  it("is refused with the two ways out, and adopt brings it under the stack with its job still running", async () => {
    live = await startLive(config(false));
    const kube = live.kube("site");
    const labels = { "app.kubernetes.io/name": "kueue", "control-plane": "controller-manager" };
    const spec = podSpec({}, { name: "manager", image: "registry.k8s.io/kueue/kueue:v0.16.4" });
    await kube.create(
      object("apps/v1", "Deployment", "kueue-system/kueue-controller-manager", {
        metadata: { labels },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
      }),
    );
    await kube.patch(object("v1", "ConfigMap", "kueue-system/kueue-manager-config", { metadata: { labels } }));
    await live.up();
    const job = jobManifest({ name: "long", namespace: "team", queue: "batch", requests: { cpu: "1" } });
    job.spec.template.metadata = { annotations: { [RUN_FOR]: "1h" } };
    await kube.create(job);
    const jobPods = async () =>
      (await kube.list("v1", "Pod", "team")).map(({ metadata, status }) => `${metadata.uid} ${status.phase}`);
    await eventually(async () => /Running/.test(await jobPods()));
    const before = await jobPods();

    await live.setConfig(config({ version: "0.18.0" }));
    assert.match(
      (await live.pulumi(["preview"])).output,
      /already installed, and not by Helm.*kueue\.install: false.*flotilla adopt site/s,
    );
    const adopt = () => live.flotilla(["adopt", "site", "--stack=test", "--yes"]);
    assert.match((await adopt()).output, /CANNOT BE ADOPTED\. It cannot go from v0\.16\.4 to 0\.18\.0/);
    await live.setConfig(config({}));
    assert.match((await adopt()).output, /Kueue, from plain manifests.*Adopted 0 objects and 1 Helm release/s);
    await live.up();
    const { spec: now } = await kube.get("apps/v1", "Deployment", "kueue-controller-manager", "kueue-system");
    assert.match(now.template.spec.containers[0].image, /:v0\.17\.8$/);
    assert.deepEqual(await jobPods(), before);

    await live.setConfig(config(false));
    assert.deepEqual(
      (await live.up()).changes.map(({ op, name }) => `${op} ${name}`),
      ["delete site/kueue/install/release", "delete site/kueue/install"],
    );
    assert.deepEqual(await jobPods(), before);
    assert.ok(await kube.find("apps/v1", "Deployment", "kueue-controller-manager", "kueue-system"));
  });
});
