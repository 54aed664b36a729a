// OCM's real CRDs and the real Kueue. None of OCM's controllers runs, so the tests play the work agent themselves.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { ProblemsError } from "../../components/common";
import { multiKueueCluster } from "../../components/kueue/hub-manifests";
import { KUEUE_API } from "../../components/kueue/manifests";
import { checkDrained } from "../../fleet/features/kueue/check-drained";
import { checkRequirements } from "../../fleet/live/requirements";
import { workloadOf } from "../../sandbox/first-job";
import { type Live, startLive } from "../support/live";
import { manifests, planOf } from "../support/offline";
import { longJob } from "../unit/kueue/long-job";
import { AT_THE_LIMITS, anyFleet, fleet, sized } from "../unit/kueue/stacks";

const ADDON_API = "addon.open-cluster-management.io/v1alpha1";

const ocmFleet = (kueue = {}, clusters = {}) => fleet({ mode: "ocm", ...kueue }, { west: null, ...clusters });

describe("Kueue in ocm mode", () => {
  let live: Live;

  const clientOf = (cluster) => live.kube(cluster).client;
  const statusOf = async (cluster) =>
    JSON.parse((await live.flotilla(["status", "--stack", "test", "--json"])).stdout).clusters.find(
      ({ name }) => name === cluster,
    );

  /** What the preflight would say of one cluster's requirements. `on` asks another cluster in its place. */
  async function complaints(config, name, on = name) {
    const plan = await planOf(config);
    const cluster = plan.stack.clusters.find((each) => each.name === name);
    const problems = await checkRequirements(clientOf(on), cluster, plan.requirementsOf(cluster));
    return problems.map(({ cause, fix }) => `${cause}\n${fix}`).join("\n");
  }

  before(async () => {
    const { kueue, clusters } = ocmFleet({ ocm: { clusterProxy: { url: "https://proxy.example:9092" } } });
    live = await startLive({
      "flotilla:kueue": kueue,
      "flotilla:clusters": { ...clusters, hub: { ...clusters.hub, nodes: { "hub-1": {} } } },
    });
    await live.up();
  });
  after(() => live?.stop());

  it("has every object accepted by OCM's CRDs, with no field dropped", async () => {
    await live.preview(["--refresh", "--expect-no-changes"]);
    const twoSpokes = fleet({ mode: "ocm" }, { west: { id: "w".repeat(63) } });
    const { recording } = await planOf(twoSpokes);
    for (const kind of ["ManagedClusterSetBinding", "Placement", "AddOnTemplate", "ClusterManagementAddOn"]) {
      const objects = manifests(recording, kind);
      assert.notEqual(objects.length, 0);
      for (const object of objects) await live.kube("hub").apply(object, { dryRun: true });
    }
  });

  it("runs the controller under Pod Security's restricted level, with no right to write others' Secrets", async () => {
    const namespace = "open-cluster-management-addon";
    const label = ["label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted"];
    await live.kubectl("hub", [...label, "--warnings-as-errors"]);
    const account = `--as=system:serviceaccount:${namespace}:kueue-addon-controller-sa`;
    const mayWriteIn = (where) => live.kubectl("hub", ["auth", "can-i", "create", "secrets", "-n", where, account]);
    await mayWriteIn("kueue-system");
    await assert.rejects(mayWriteIn("team-a"));
  });

  it("has each template's payload accepted by the spoke's Kueue, whose queues then become Active", async () => {
    assert.equal((await statusOf("east")).state, "not-ready");
    const templates = await live.kube("hub").list(ADDON_API, "AddOnTemplate");
    const payload = templates.flatMap(({ spec }) => spec.agentSpec.workload.manifests);
    for (const object of payload) await live.kube("east").apply(object);
    await live.eventually(async () => {
      const queues = await live.kube("east").list(KUEUE_API, "LocalQueue");
      assert.deepEqual(
        queues.map(({ metadata, status }) => `${metadata.namespace}/${metadata.name} ${status.conditions[0].status}`),
        ["team-a/batch True", "team-a/training True", "team-b/training True"],
      );
    });
    assert.equal(await complaints(ocmFleet(), "east"), "");
    assert.equal((await statusOf("east")).state, "ready");
  });

  it("finds at both ends the job that a spoke would take out of a queue", async () => {
    const hub = live.kube("hub");
    // What the add-on's controller would make.
    const stringData = { kubeconfig: readFileSync(live.kubeconfigOf("east"), "utf8") };
    await hub.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "east", namespace: "kueue-system" },
      stringData,
    });
    await hub.create(multiKueueCluster("east", "east"));
    for (const name of ["queue-batch", "queue-training"])
      await hub.create({
        apiVersion: KUEUE_API,
        kind: "MultiKueueConfig",
        metadata: { name },
        spec: { clusters: ["east"] },
      });
    const job = await hub.create(longJob("long", "batch"));
    await live.eventually(async () => (await workloadOf(hub.client, job)).status.clusterName === "east");

    async function refusingEnds(clusters) {
      const { stack } = await planOf(fleet({ mode: "ocm" }, clusters));
      const ends = stack.clusters
        .filter(({ name }) => name !== "west")
        .map(async (cluster) => {
          const problems = await checkDrained(stack, cluster, clientOf(cluster.name));
          return problems.map(() => cluster.name);
        });
      return (await Promise.all(ends)).flat();
    }
    assert.deepEqual(await refusingEnds({ east: { retire: true } }), ["east", "hub"]);
    assert.deepEqual(await refusingEnds({ east: { kueue: { managedCluster: "other" } } }), ["hub"]);
    assert.deepEqual(await refusingEnds({ east: { kueue: { quotas: { training: null } } } }), []);
    await live.kubectl("hub", ["delete", "job", "long", "--namespace", "team-a"]);
    await live.eventually(async () => assert.deepEqual(await refusingEnds({ east: { retire: true } }), []));
  });

  it("refuses to leave the mode in one step", async () => {
    const text = await complaints(ocmFleet({ mode: "local" }), "east");
    assert.match(text, /ClusterQueue batch comes from mode ocm.*\n.*\npulumi destroy --target/);
  });

  it("refuses to enter the mode in one step", async () => {
    // The hub's queues are Pulumi's own, as a spoke's are in the other modes.
    assert.match(await complaints(ocmFleet(), "east", "hub"), /ClusterQueue batch comes from mode direct or local/);
  });

  it("names a missing OCM, ManagedCluster or kind of job, with its cluster and the command", async () => {
    const withoutOcm = await complaints(ocmFleet(), "hub", "east");
    assert.match(
      withoutOcm,
      /ClusterManagementAddOn .* is missing.*\nhelm upgrade --install cluster-manager .*--kube-context hub/,
    );
    assert.match(withoutOcm, /helm upgrade --install managed-serviceaccount/);
    assert.match(await complaints(fleet({ mode: "ocm" }), "hub"), /ManagedCluster west is missing/);
    // https://github.com/kubernetes-sigs/kueue/issues/3582
    const withoutJobSet = await complaints(ocmFleet({ frameworks: ["batch/job", "jobset.x-k8s.io/jobset"] }), "east");
    assert.match(withoutJobSet, /On cluster east, API JobSet .* is missing.*\n.*\nkubectl --context east apply/);
    assert.match(withoutJobSet, /On cluster east, ConfigMap .* does not enable jobset/);
  });

  describe("what `check` accepts", () => {
    async function assertKueueAccepts({ recording }) {
      const objects = ["ResourceFlavor", "ClusterQueue", "LocalQueue", "ValidatingAdmissionPolicy"].flatMap((kind) =>
        manifests(recording, kind),
      );
      const applied = objects.map(async (object) => {
        const { spec } = await live.kube("east").apply(object, { dryRun: true });
        // A rewritten value would show as a change in every later preview.
        for (const key of ["resourceGroups", "fairSharing", "nodeTaints", "tolerations"]) {
          assert.deepEqual(spec?.[key], object.spec[key]);
        }
      });
      await Promise.all(applied);
    }

    it("is accepted by Kueue's webhooks, and stored as it is spelt", async () => {
      const seen = { accepted: 0, refused: 0 };
      const property = fc.asyncProperty(anyFleet, async (config) => {
        const plan = await planOf(config).catch((cause) => assert.ok(cause instanceof ProblemsError, cause));
        seen[plan ? "accepted" : "refused"]++;
        if (plan) await assertKueueAccepts(plan);
      });
      await fc.assert(property, { seed: 4, numRuns: 400, endOnFailure: true });
      assert.ok(seen.accepted >= 75 && seen.refused >= 75, JSON.stringify(seen));
    });

    it("is judged by webhooks that do refuse and rewrite", async () => {
      const [queue] = manifests((await planOf(fleet())).recording, "ClusterQueue", "west");
      // The webhook that rewrites sees only new queues.
      queue.metadata.name = "new";
      const { resources } = queue.spec.resourceGroups[0].flavors[0];
      resources[1].nominalQuota = "1024Mi";
      const { spec } = await live.kube("east").apply(queue, { dryRun: true });
      assert.equal(spec.resourceGroups[0].flavors[0].resources[1].nominalQuota, "1Gi");
      resources[1].lendingLimit = "2Gi";
      await assert.rejects(live.kube("east").apply(queue, { dryRun: true }), /webhook.*lendingLimit/);
    });

    it("is accepted at each size limit", async () => {
      for (const size of AT_THE_LIMITS) await assertKueueAccepts(await planOf(sized(size)));
    });
  });

  it("is removed by the command for a switch of mode, with nothing left in Terminating", async () => {
    await live.destroy(["--target", "**::*/kueue/**"]);
    const hub = live.kube("hub");
    const kinds = [
      ...["LocalQueue", "ClusterQueue", "ResourceFlavor", "AdmissionCheck"].map((kind) => [KUEUE_API, kind]),
      ...["ClusterManagementAddOn", "AddOnTemplate"].map((kind) => [ADDON_API, kind]),
      ["cluster.open-cluster-management.io/v1beta1", "Placement"],
      ["apps/v1", "Deployment"],
    ];
    for (const [apiVersion, kind] of kinds) {
      assert.deepEqual(await hub.list(apiVersion, kind, undefined, "app.kubernetes.io/part-of=kueue"), [], kind);
    }
  });
});
