// Kueue's official chart with Flotilla's values. The real Kueue runs from the pod that the chart renders: with its
// arguments, its ConfigMap, its account and its ports. The whole suite has a network of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { KUEUE_API } from "../../components/kueue";
import { planFile } from "../../fleet/plan";
import { isStarted, kueuePods, markStarted } from "../../sandbox/cluster/kueue/pods";
import { jobManifest } from "../../sandbox/first-job";
import { programOf } from "../../sandbox/tools/cache";
import { kueue } from "../../sandbox/tools/kubernetes";
import { podFrom, relayTo } from "../support/kubelet";
import { eventually, startLive } from "../support/live";
import { ROOT } from "../support/offline";

const NAMESPACE = "kueue-system";
const OPTIONS = { localChart: false };

function stack(timeout) {
  const install = {
    chart: relative(ROOT, process.env.FLOTILLA_KUEUE_CHART).replace(/^(?!\.\.\/)/, "./"),
    config: { waitForPodsReady: { timeout }, featureGates: { ShortWorkloadNames: true } },
    resources: { limits: { memory: "1Gi" } },
    annotations: { team: "platform" },
  };
  const batch = {
    ...{ namespaces: ["team"], flavors: ["cpu"], cohort: "all", fairSharing: { weight: 2 } },
    admissionScope: { admissionMode: "UsageBasedAdmissionFairSharing" },
  };
  const site = {
    context: "site",
    nodes: { one: {}, two: { labels: { role: "system" } } },
    workloadDefaults: {
      nodeSelector: { role: "system" },
      tolerations: [{ key: "system", operator: "Exists" }],
      priorityClassName: "system-cluster-critical",
    },
    kueue: { quotas: { batch: { cpu: { cpu: 4, memory: "4Gi" } } } },
  };
  return {
    "flotilla:secrets": { mirror: "mirror-3c9d1e7f5a20" },
    "flotilla:images": {
      registry: "mirror.example.com",
      logins: { "mirror.example.com": { user: "ci", passwordFrom: "mirror" } },
    },
    "flotilla:kueue": { mode: "local", install, flavors: { cpu: {} }, queues: { batch } },
    "flotilla:clusters": { site },
  };
}

describe("Kueue's official chart", () => {
  const relays = new Map();
  let live;
  let current;
  const kube = () => live.kube("site");

  /** What kube-proxy would do for the API server's calls to Kueue. */
  async function routeServices() {
    for (const { spec } of await kube().list("v1", "Service", NAMESPACE)) {
      if (relays.has(spec.clusterIP)) continue;
      const [{ port, targetPort }] = spec.ports;
      // Kueue itself listens on every address.
      if (port === targetPort) continue;
      execFileSync("ip", ["address", "add", `${spec.clusterIP}/32`, "dev", "lo"]);
      relays.set(spec.clusterIP, relayTo(targetPort));
      await once(relays.get(spec.clusterIP).listen(port, spec.clusterIP), "listening");
    }
  }

  async function runNewPod() {
    const placed = await eventually(
      async () => (await kueuePods(kube().client)).find((pod) => !isStarted(pod)) ?? false,
    );
    await routeServices();
    await current?.main.stop("SIGTERM");
    const { pod, withAccount } = await podFrom(live, "site", placed);
    const main = await pod.start("manager", withAccount({ user: 65532, mounts: { "/manager": programOf(kueue) } }));
    current = { pod, main, placed };
    while ((await pod.probe("manager", "readiness")).status !== 0) {
      assert.ok(main.running, main.output);
      await pod.renewFiles("manager");
      await sleep(500);
    }
    await markStarted(kube().client, placed);
  }

  async function runJob(name) {
    await kube().create(jobManifest({ name, namespace: "team", queue: "batch", requests: { cpu: "1" } }));
    await eventually(async () => (await kube().get("batch/v1", "Job", name, "team")).status.succeeded === 1);
  }

  before(async () => {
    live = await startLive(stack("7m"), OPTIONS);
  });
  after(async () => {
    await current?.pod.stop();
    for (const relay of relays.values()) relay.close();
    await live?.stop();
  });

  it("installs in one up, and the real Kueue starts from its ConfigMap and admits a Job", async () => {
    assert.equal(await kube().client.serves({ apiVersion: KUEUE_API, kind: "ClusterQueue" }), false);
    await Promise.all([live.up(), runNewPod()]);
    for (const setting of [
      /timeout: 7m0s/,
      /LessThanInitialShare/,
      /usageHalfLifeTime: 168h/,
      /"ShortWorkloadNames": ?true/,
    ])
      assert.match(current.main.output, setting);
    await runJob("first");
    assert.doesNotMatch(current.main.output, /forbidden/i);
  });

  it("renders the pod that Flotilla foresees", async () => {
    const plan = await planFile(live.stackFile);
    const [{ traits }] = plan.releasesOf(plan.stack.clusters[0]);
    const { selector, template } = traits.installs.deployment.spec;
    const real = (await kube().get("apps/v1", "Deployment", traits.installs.deployment.metadata.name, NAMESPACE)).spec;
    const like = (foreseen, actual) => Object.fromEntries(Object.keys(foreseen).map((key) => [key, actual[key]]));
    const { containers, ...pod } = template.spec;
    assert.deepEqual([real.selector, like(pod, real.template.spec)], [selector, pod]);
    assert.deepEqual(like(containers[0], real.template.spec.containers[0]), containers[0]);
    assert.deepEqual([real.template.metadata.annotations.team, current.placed.spec.nodeName], ["platform", "two"]);
  });

  it("previews no change, and is ready", async () => {
    await live.preview(["--refresh", "--expect-no-changes"]);
    const { code, output } = await live.flotilla(["status", "--stack=test"]);
    assert.equal(code, 0, output);
  });

  it("restarts Kueue with a changed setting", async () => {
    await live.setConfig(stack("9m"), OPTIONS);
    await Promise.all([live.up(), runNewPod()]);
    assert.match(current.main.output, /timeout: 9m0s/);
    await runJob("second");
  });

  it("leaves somebody else's queue after destroy, and is picked up again", async () => {
    const theirs = await kube().create({
      apiVersion: KUEUE_API,
      kind: "ClusterQueue",
      metadata: { name: "theirs" },
      spec: {},
    });
    await live.destroy();
    const queues = async () =>
      (await kube().list(KUEUE_API, "ClusterQueue")).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
    assert.deepEqual(await queues(), [[theirs.metadata.uid, undefined]]);
    await live.up();
    assert.deepEqual(
      (await kueuePods(kube().client)).map(({ metadata }) => metadata.uid),
      [current.placed.metadata.uid],
    );
    await runJob("third");
    assert.deepEqual((await live.preview()).changes, []);
  });
});
