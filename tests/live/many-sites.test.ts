// A hub and three stores in two groups, run by `flotilla up`. The tests build on each other, in order.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deepMerge } from "../../components/common";
import { KUEUE_API } from "../../components/kueue";
import { jobManifest, spokeThatRan } from "../../sandbox/first-job";
import { eventually, type Live, startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";
import { csvOf, ROWS, STORES } from "../unit/many/stores";

const PEER = ["kilo.squat.ai/v1alpha1", "Peer"];

/** No node has this label, so the Deployment never gets ready. */
const stuck = (timeoutSeconds) => ({
  readiness: { timeoutSeconds },
  objects: {
    stuck: {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "stuck", namespace: "default" },
      spec: {
        selector: { matchLabels: { app: "stuck" } },
        template: {
          metadata: { labels: { app: "stuck" } },
          spec: { nodeSelector: { no: "node" }, containers: [{ name: "a", image: "a:1" }] },
        },
      },
    },
  },
});

describe("a fleet in several stacks", () => {
  let live: Live;
  const inventory = join(temporaryFolder(), "stores.csv");

  function configWith(rows, clusters = {}) {
    writeFileSync(inventory, csvOf(rows));
    const settings = deepMerge(STORES, { inventory: [inventory], clusters });
    return Object.fromEntries(Object.entries(settings).map(([key, value]) => [`flotilla:${key}`, value]));
  }
  const change = (rows, clusters?) => live.setConfig(configWith(rows, clusters));
  const inCity = (city) => ROWS.map((row) => row.replace(/[a-z]+(?=,\d+$)/, city));
  const cityOf = async (store) =>
    (await live.kube(store).get("v1", "Node", `${store}-1`)).metadata.labels["example.com/city"];
  const namesOnHub = async (...kind) => (await live.kube("hub").list(...kind)).map(({ metadata }) => metadata.name);

  /** `lines` are those of the stacks, in the order in which they ended. */
  async function run(expected, ...args) {
    const outcome = await live.flotilla(args);
    assert.equal(outcome.code, expected, outcome.output);
    return { ...outcome, lines: outcome.stdout.match(/^test\S*: .*/gm) ?? [] };
  }
  const up = (expected, ...flags) => run(expected, "up", "--skip-preview", ...flags);
  const started = ({ stderr }) => stderr.match(/^\S+(?=: started)/gm) ?? [];

  before(async () => {
    live = await startLive(configWith(ROWS));
  });
  after(() => live?.stop());

  it("previews a fleet that has no stack for its groups yet, and refuses to deploy a group before the hub", async () => {
    const { lines } = await run(0, "preview");
    assert.deepEqual(
      lines.map((line) => line.replace(/\d+/, "N")),
      ["test: create N", "test.north: create N", "test.south: create N"],
    );
    assert.match(
      (await live.pulumi(["up", "--yes", "--skip-preview", "--stack", "test.north"])).output,
      /stack test has not deployed yet/,
    );
  });

  it("deploys the new hub first, and the rest without a site that is offline from the start", async () => {
    await live.stopApiServer("store-12");
    const outcome = await up(3);
    assert.deepEqual(started(outcome), ["test", "test.north", "test.south"]);
    assert.match(outcome.stdout, /offline, and left out: store-12[\s\S]*3 stacks: 3 done\.\nBehind: store-12\./);
    assert.deepEqual(await namesOnHub(...PEER), ["store-11", "store-21"]);
    const { clusters } = JSON.parse((await run(1, "status", "--stack", "test", "--json", "--group", "north")).stdout);
    assert.deepEqual(
      clusters.map(({ name, state, behind }) => [name, state, behind]),
      [
        ["store-11", "ready", false],
        ["store-12", "unreachable", true],
      ],
    );
  });

  it("catches that site up once it is back, and runs no other stack", async () => {
    await live.startApiServer("store-12");
    // The provider gives a new token 5 seconds, and the controller that fills it in reconnects by itself.
    const metadata = {
      name: "probe",
      namespace: "default",
      annotations: { "kubernetes.io/service-account.name": "default" },
    };
    await live
      .kube("store-12")
      .create({ apiVersion: "v1", kind: "Secret", type: "kubernetes.io/service-account-token", metadata });
    await eventually(
      async () => (await live.kube("store-12").get("v1", "Secret", "probe", "default")).data?.token !== undefined,
    );
    assert.deepEqual(started(await up(0, "--behind")), ["test.north"]);
    await eventually(() => run(0, "status", "--stack", "test"), { seconds: 60 });
    const keys = await Promise.all(
      ["store-11", "store-12", "store-21"].map(
        async (store) => (await live.kube(store).get(...PEER, "hub")).spec.publicKey,
      ),
    );
    assert.deepEqual(keys, Array(3).fill((await live.outputs()).clusters.hub.kilo.gateway.publicKey));
    const job = await live
      .kube("hub")
      .create(jobManifest({ name: "big", namespace: "retail", queue: "north", requests: { cpu: "3" } }));
    assert.equal(await spokeThatRan(live.kube("hub").client, job), "store-12");
  });

  it("runs only the stacks whose inputs have changed", async () => {
    assert.deepEqual(started(await up(0)), []);
    await change(ROWS.with(2, "store-21,store,21,south,2,faro,2"));
    assert.deepEqual(started(await up(0)), ["test.south"]);
    await change(ROWS.with(2, "store-21,store,21,south,2,faro,3"));
    assert.deepEqual(started(await run(0, "up")), ["test", "test.south"]);
  });

  it("finishes a change while a deployed site is stopped, and brings it up to date later", async () => {
    await change(inCity("lima"));
    await live.stopApiServer("store-12");
    await up(3);
    assert.deepEqual([await cityOf("store-11"), await cityOf("store-21")], ["lima", "lima"]);
    await live.startApiServer("store-12");
    assert.match(
      (await run(1, "status", "--stack", "test", "--cluster", "store-12")).stdout,
      /^store-12: not ready, and behind/,
    );
    await up(0, "--behind");
    assert.equal(await cityOf("store-12"), "lima");
  });

  it("leaves out a site that the user names, in an update and in a review, until a run without the flag", async () => {
    await change(inCity("rome"));
    assert.match((await up(1, "--exclude", "store-l2")).stderr, /no cluster "store-l2"/);
    assert.match((await up(0, "--exclude", "store-12", "--only", "test.north")).lines[0], /; excluded: store-12$/);
    assert.deepEqual([await cityOf("store-11"), await cityOf("store-12")], ["rome", "lima"]);
    const review = ["review", "--live", "--json", "--stack=test.north", "--fail-on=skipped,update"];
    const { skipped } = JSON.parse((await run(0, ...review, "--exclude= store-12")).stdout);
    assert.deepEqual(
      skipped.map(({ id, excluded }) => [id, excluded]),
      [["store-12", true]],
    );
    await change(inCity("lima"));
    await up(0, "--exclude=");
    assert.equal(await cityOf("store-11"), "lima");
  });

  it("reviews all stacks in one report", async () => {
    await change(inCity("quito"));
    const { changes, errors } = JSON.parse((await run(0, "review", "--live", "--json")).stdout);
    assert.deepEqual(
      [errors, changes.map(({ cluster, action }) => `${action} ${cluster}`)],
      [[], ["update store-11", "update store-12", "update store-21"]],
    );
  });

  it("stops the later waves of other stacks at a canary that fails", async () => {
    await change(inCity("quito"), { "store-11": stuck(5) });
    const { lines } = await up(1);
    assert.deepEqual(lines, [
      "test.north: FAILED",
      "test: unchanged",
      "test.south: not run, because test.north has failed",
    ]);
    assert.deepEqual([await cityOf("store-12"), await cityOf("store-21")], ["lima", "lima"]);
  });

  for (const [whom, sign] of [
    ["its terminal", -1],
    ["itself alone", 1],
  ]) {
    it(`leaves no lock after an interrupt of ${whom}`, async () => {
      await change(inCity("quito"), { "store-11": stuck(100 + sign) });
      const child = spawn(process.execPath, [join(ROOT, "bin", "flotilla.js"), "up", "--skip-preview"], {
        cwd: ROOT,
        env: live.env,
        detached: true,
        stdio: "ignore",
      });
      const locks = () =>
        readdirSync(join(live.folder, ".pulumi", "locks"), { recursive: true }).filter((name) =>
          name.endsWith(".json"),
        );
      const timeoutOf = async () =>
        (await live.kube("store-11").get("apps/v1", "Deployment", "stuck", "default")).metadata.annotations[
          "pulumi.com/timeoutSeconds"
        ];
      await eventually(async () => (await timeoutOf()) === String(100 + sign));
      assert.equal(locks().length, 1);
      process.kill(sign * child.pid, "SIGINT");
      assert.deepEqual([(await once(child, "exit"))[0], locks()], [1, []]);
      const { deployment } = JSON.parse((await live.pulumi(["stack", "export", "--stack", "test.north"])).stdout);
      assert.equal(deployment.pending_operations, undefined);
    });
  }

  it("puts a hub with a new key first, and gives every site that key", async () => {
    await change(inCity("quito"), { hub: { rotate: { wireguard: 2 } } });
    assert.deepEqual(started(await up(0)), ["test", "test.north", "test.south"]);
    const { publicKey, generation } = (await live.outputs()).clusters.hub.kilo.gateway;
    assert.deepEqual([generation, (await live.kube("store-21").get(...PEER, "hub")).spec.publicKey], [2, publicKey]);
  });

  it("refuses a deleted row and a vanished group, also in plain pulumi", async () => {
    const hub = { hub: { rotate: { wireguard: 2 } } };
    await change(inCity("quito").toSpliced(1, 1), hub);
    const dropped = /Cluster store-12 has left the fleet, and stack test\.north still holds \d+ objects/;
    assert.match((await up(1)).stderr, dropped);
    assert.match((await live.pulumi(["preview", "--stack", "test.north"])).output, dropped);
    await change(inCity("quito").slice(0, 2), hub);
    const vanished = /stack test\.south still holds .* Its whole group has vanished/;
    assert.match((await up(1)).stderr, vanished);
    assert.match((await live.pulumi(["preview"])).output, vanished);
  });

  it("destroys a group and leaves the others' links alone", async () => {
    const uids = async () =>
      (await Promise.all([PEER, [KUEUE_API, "MultiKueueCluster"]].map((kind) => live.kube("hub").list(...kind))))
        .flat()
        .map(({ metadata }) => `${metadata.name} ${metadata.uid}`);
    const before = await uids();
    await live.destroy(["--stack", "test.south"]);
    assert.deepEqual(
      await uids(),
      before.filter((each) => !each.startsWith("store-21")),
    );
    assert.equal(before.length, 6);
    assert.deepEqual(started(await up(0)), ["test"]);
  });
});
