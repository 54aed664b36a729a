import assert from "node:assert/strict";
import { eventually, type Live, startLive } from "../support/live";
import { manifests } from "../support/offline";
import { argsWith, NODES, recordWith } from "../unit/nova-scheduler/fixtures";

const NAMESPACE = "openstack";
const SUPPLIED = "a supplied pa$sword";
/** No node has this label, so such a pod never runs. */
const NOWHERE = { nodeSelector: { nowhere: "true" } };

function stack(changes = {}, rotate = {}) {
  const novaScheduler = argsWith({
    messaging: { account: { user: "nova", passwordFrom: "rabbit" } },
    placement: { account: { export: true } },
    ...changes,
  });
  return {
    "flotilla:clusters": { hub: { context: "hub", nodes: NODES, novaScheduler, rotate } },
    "flotilla:secrets": { rabbit: SUPPLIED },
  };
}

describe("NovaScheduler on a real API server", function () {
  this.timeout(600_000);
  this.bail(true);
  let live: Live;
  let first;
  const kube = () => live.kube("hub");
  const deployment = () => kube().get("apps/v1", "Deployment", "nova-scheduler", NAMESPACE);
  const findJob = (suffix) => kube().find("batch/v1", "Job", `nova-scheduler-${suffix}`, NAMESPACE);
  const names = async (apiVersion, kind) =>
    (await kube().list(apiVersion, kind, NAMESPACE, "app.kubernetes.io/part-of=nova-scheduler")).map(
      ({ metadata }) => metadata.name,
    );
  const changed = ({ changes }) =>
    changes.filter(({ op }) => op !== "refresh").map(({ op, name }) => `${op} ${name.split("/").at(-1)}`);

  async function loginIn(secret) {
    const { data } = await kube().get("v1", "Secret", `nova-scheduler-${secret}`, NAMESPACE);
    return { user: atob(data.username), password: atob(data.password) };
  }

  before(async () => {
    live = await startLive(stack());
    const labels = {
      "pod-security.kubernetes.io/enforce": "restricted",
      "pod-security.kubernetes.io/warn": "restricted",
    };
    await kube().patch({ apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, labels } });
  });

  after(() => live?.stop());

  it("runs under Pod Security restricted, and shows a password only as a secret output", async () => {
    const { output } = await live.up(["--diff"]);
    first = { deployment: await deployment(), login: await loginIn("database-1") };
    assert.equal(first.deployment.status.readyReplicas, 2);
    assert.match(first.login.user, /^nova_sched_[0-9a-f]{8}_1_[0-9a-f]{4}$/);

    const { accounts } = (await live.outputs()).clusters.hub.novaScheduler;
    const exported = await loginIn("placement-1");
    assert.deepEqual(accounts, {
      database: { secret: "nova-scheduler-database-1", user: first.login.user },
      messaging: { secret: "nova-scheduler-messaging", user: "nova" },
      placement: { secret: "nova-scheduler-placement-1", ...exported, grants: ["service"] },
    });
    const visible = [
      output,
      live.state(),
      await live.kubectl("hub", ["get", "all,configmaps", "-n", NAMESPACE, "-o", "json"]),
    ].join();
    for (const password of [first.login.password, exported.password, SUPPLIED, encodeURIComponent(SUPPLIED)])
      assert(!visible.includes(password) && !visible.includes(btoa(password)));
  });

  it("takes a finished Job neither for drift nor for work to do again", async () => {
    assert.deepEqual(changed(await live.up(["--refresh", "--expect-no-changes"])), []);
  });

  it("runs a Job again when its image changes, and keeps the Deployment", async () => {
    const before = await findJob("create-database-1");
    const config = stack({ release: "2025.2" });
    await live.setConfig(config);
    await live.up();
    const [job, { metadata, spec }] = [await findJob("create-database-1"), await deployment()];
    assert.notEqual(job.metadata.uid, before.metadata.uid);
    assert.equal(job.status.succeeded, 1);
    assert.equal(metadata.uid, first.deployment.metadata.uid);
    assert.match(spec.template.spec.containers[0].image, /:2025\.2-/);
    assert.deepEqual(await loginIn("database-1"), first.login);
  });

  describe("a rotation whose Job does not finish", () => {
    const rotated = () => stack({ release: "2025.2", jobs: NOWHERE }, { novaDatabase: 3 });
    let untouched;
    let login;

    async function assertOldPodsUntouched() {
      assert.deepEqual((await deployment()).spec, untouched.spec);
      assert.deepEqual(await loginIn("database-1"), first.login);
    }

    it("leaves the old pods and their Secret alone when up is killed", async () => {
      untouched = await deployment();
      await live.setConfig(rotated());
      const run = live.startPulumi(["up", "--yes", "--skip-preview"]);
      await eventually(async () => (await findJob("create-database-3")) !== undefined);
      await run.kill();
      await live.pulumi(["cancel", "--yes"]);
      login = await loginIn("database-3");
      await assertOldPodsUntouched();
    });

    it("leaves them alone when the Job fails", async () => {
      const metadata = { name: "nova-scheduler-create-database-3", namespace: NAMESPACE };
      await kube().patch({ apiVersion: "batch/v1", kind: "Job", metadata, spec: { activeDeadlineSeconds: 1 } });
      await eventually(async () =>
        (await findJob("create-database-3")).status.conditions.some(({ type }) => type === "Failed"),
      );
      const { code, output } = await live.pulumi(["up", "--yes", "--skip-preview"]);
      assert.notEqual(code, 0);
      assert.match(output, /DeadlineExceeded/);
      await assertOldPodsUntouched();
    });

    it("runs the Job again at the next up, with the same password, then rolls, then retires", async () => {
      await kube().patch({ apiVersion: "v1", kind: "Node", metadata: { name: "hub-1", labels: NOWHERE.nodeSelector } });
      const steps = changed(await live.up());
      const order = [
        "replace create-database-3",
        "update deployment",
        "create retire-database-3",
        "delete account-database-1",
      ];
      assert.deepEqual(
        steps.filter((step) => order.includes(step)),
        order,
      );
      assert.deepEqual(await loginIn("database-3"), login);
      assert.notEqual(login.password, first.login.password);
      assert.equal((await deployment()).metadata.uid, first.deployment.metadata.uid);
      assert.deepEqual(await names("batch/v1", "Job"), [
        "nova-scheduler-create-database-3",
        "nova-scheduler-retire-database-3",
      ]);
    });
  });

  describe("afterwards", () => {
    it("has objects that the API server takes with no warning, whatever the options", async () => {
      const tls = { caSecret: "ca", clientSecret: "client" };
      const account = { adminSecret: "admin", keepPrevious: false };
      const everything = {
        name: "x".repeat(36),
        database: { tls, account },
        messaging: { tls, account },
        placement: { tls, account },
        generations: { messaging: 9_999_999 },
        snippets: [
          { secret: "a", key: "a" },
          { configMap: "b", key: "b" },
        ],
        antiAffinity: { type: "required", topologyKey: "topology.kubernetes.io/zone" },
        securityContext: { appArmorProfile: { type: "RuntimeDefault" } },
        rollout: { maxSurge: "50%" },
      };
      for (const changes of [everything, { name: "other", kind: "StatefulSet" }]) {
        const recording = await recordWith(changes);
        const kinds = ["Deployment", "StatefulSet", "Job", "PodDisruptionBudget", "Secret", "ConfigMap"];
        for (const object of kinds.flatMap((kind) => manifests(recording, kind)))
          await kube().apply(object, { dryRun: true });
      }
      assert.deepEqual(kube().client.warnings, []);
    });

    it("leaves the namespace and nothing else at destroy", async () => {
      await live.destroy();
      for (const [apiVersion, kind] of [
        ["v1", "Secret"],
        ["v1", "Pod"],
        ["batch/v1", "Job"],
        ["apps/v1", "Deployment"],
      ])
        assert.deepEqual(await names(apiVersion, kind), []);
      const { metadata } = await kube().get("v1", "Namespace", NAMESPACE);
      assert.equal(metadata.labels["app.kubernetes.io/managed-by"], undefined);
    });
  });
});
