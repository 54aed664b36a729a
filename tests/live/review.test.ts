// Each test changes the stack, asks `flotilla review` what will happen, runs the real engine, and compares.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toMarkdown } from "../../cli/review/markdown";
import { type Live, startLive } from "../support/live";
import { stackFileText } from "../support/offline";
import { changed, FLEET, listed, on, spoke } from "../unit/review/fleet";

const ACTIONS = ["create", "update", "replace", "delete"];
const WORKLOADS = ["DaemonSet", "Deployment", "StatefulSet"];

const prefixed = (config) =>
  Object.fromEntries(Object.entries(config).map(([key, value]) => [`flotilla:${key}`, value]));

/** To the engine, a release is a deletion that it does not send to the cluster. */
function stepsIn({ changes }) {
  return changes.map(({ action, resource }) => `${action === "release" ? "delete" : action} ${resource}`).sort();
}

function restartsIn({ restarts }) {
  return restarts.map(({ cluster, object }) => `${cluster} ${object}`).sort();
}

describe("flotilla review against the real engine", function () {
  this.timeout(900_000);
  let live: Live;
  let deployed = changed(FLEET, { protect: true });

  before(async () => {
    live = await startLive(prefixed(deployed));
    await live.up();
  });
  after(() => live?.stop());

  async function reviewJson(args, code = 0) {
    const outcome = await live.flotilla(["review", "--json", ...args]);
    assert.equal(outcome.code, code, outcome.stderr);
    return JSON.parse(outcome.stdout);
  }

  /** Writes the changed stack, and returns it with its offline report. */
  async function propose(...changes) {
    const config = changed(deployed, ...changes);
    const [base, head] = ["base.yaml", "test.yaml"].map((name) => join(live.folder, name));
    writeFileSync(base, stackFileText(deployed));
    writeFileSync(head, stackFileText(config));
    const [report] = await Promise.all([
      reviewJson(["--file", head, "--base", base]),
      live.setConfig(prefixed(config)),
    ]);
    return { config, report };
  }

  /** The UIDs of each workload's pods, on the clusters that the stack has now. */
  async function podsByWorkload(): Promise<Map<string, string[]>> {
    const found = new Map();
    for (const cluster of Object.keys(deployed.clusters).filter((name) => deployed.clusters[name])) {
      const kube = live.kube(cluster);
      const pods = (await kube.list("v1", "Pod")).filter(({ metadata }) => !metadata.deletionTimestamp);
      for (const kind of WORKLOADS) {
        for (const { metadata, spec } of await kube.list("apps/v1", kind)) {
          const own = pods.filter(
            (pod) =>
              pod.metadata.namespace === metadata.namespace &&
              Object.entries(spec.selector.matchLabels).every(([key, value]) => pod.metadata.labels?.[key] === value),
          );
          found.set(
            `${cluster} ${kind} ${metadata.namespace}/${metadata.name}`,
            own.map((pod) => pod.metadata.uid),
          );
        }
      }
    }
    return found;
  }

  /** Deploys a proposal, and asserts that the engine's steps and the pods' fate are what its report said. */
  async function deploy({ config, report }) {
    assert.deepEqual(
      report.changes.filter(({ blocked }) => blocked),
      [],
    );
    const podsBefore = await podsByWorkload();
    const { changes } = await live.up();
    deployed = config;
    const performed = changes.filter(({ op, type }) => ACTIONS.includes(op) && /^(kubernetes|random):/.test(type));
    assert.deepEqual(stepsIn(report), performed.map(({ op, name }) => `${op} ${name}`).sort());
    await live.eventually(
      async () => {
        const restarted = [...(await podsByWorkload())].filter(([workload, pods]) =>
          podsBefore.get(workload)?.some((uid) => !pods.includes(uid)),
        );
        assert.deepEqual(restartsIn(report), restarted.map(([workload]) => workload).sort());
      },
      { seconds: 60 },
    );
  }

  /** Every value of every Secret that the stack made, as text and as base64, and each cluster's own credentials. */
  async function secretValues() {
    const values = ["hub", "east"].map((cluster) => live.access(cluster).token);
    for (const cluster of ["hub", "east"]) {
      const secrets = await live.kube(cluster).list("v1", "Secret", undefined, "app.kubernetes.io/managed-by=flotilla");
      const encoded = secrets.flatMap(({ data }) => Object.entries(data).filter(([key]) => key !== "namespace"));
      values.push(...encoded.flatMap(([, value]) => [value, atob(value)]));
    }
    return values;
  }

  function assertNoSecret(report, values) {
    assert.ok(values.length > 20);
    const text = `${JSON.stringify(report)}${toMarkdown(report)}`;
    const shown = values.filter((value) => text.includes(value) || text.includes(JSON.stringify(value).slice(1, -1)));
    assert.equal(shown.length, 0);
  }

  it("finds no change where there is none", async () => {
    const proposal = await propose();
    assert.equal(proposal.report.verdict, "no changes");
    await deploy(proposal);
  });

  it("predicts an image, a setting, a quota and four rotations in a protected stack, as --live does", async () => {
    const proposal = await propose(
      on("east", { images: { overrides: { devicePlugin: { tag: "v0.19.3" } } } }),
      on("hub", { novaScheduler: { conf: { scheduler: { max_attempts: 7 } } } }),
      on("east", { kueue: { quotas: { batch: { cpu: { cpu: "24" } } } } }),
      on("east", { rotate: { wireguard: 2, multikueue: 2, redis: 2 } }),
      on("hub", { rotate: { novaMessaging: 2 } }),
    );
    const { report } = proposal;
    const reasons = Object.fromEntries(report.restarts.map(({ resource, reasons }) => [resource, reasons]));
    assert.deepEqual(reasons["east/device-plugin/plugin"], ["image"]);
    assert.ok(reasons["east/kilo/gateway-daemon-set"].includes("wireguard rotation"));
    assert.ok(reasons["hub/nova-scheduler/deployment"].includes("config"));
    assert.deepEqual(
      report.quotas.map(({ cluster, after }) => `${cluster} ${after}`),
      ["east 24", "hub 48"],
    );
    assert.equal(report.rotations.length, 4);

    const oldSecrets = await secretValues();
    const outcome = await live.flotilla(["review", "--live", "--json"], {
      env: { PULUMI_OPTION_SHOW_SECRETS: "true" },
    });
    assert.equal(outcome.code, 0, outcome.stderr);
    const fromEngine = JSON.parse(outcome.stdout);
    assert.deepEqual(stepsIn(fromEngine), stepsIn(report));
    for (const part of ["verdict", "clusters", "restarts", "rotations", "quotas", "links", "access"]) {
      assert.deepEqual(fromEngine[part], report[part], part);
    }

    await deploy(proposal);
    const secrets = [...oldSecrets, ...(await secretValues())];
    for (const each of [report, fromEngine]) assertNoSecret(each, secrets);
  });

  it("predicts a new site and a node selector", async () => {
    const proposal = await propose(
      on("west", { ...spoke("west", 2), protect: false }),
      on("east", { devicePlugin: { nodeSelector: { gpu: "t4" } } }),
    );
    assert.ok(listed(proposal.report, "create").includes("create hub Peer west"));
    assert.deepEqual(
      proposal.report.moves.map(({ leaves, joins }) => [leaves, joins]),
      [[["node-1"], ["node-2"]]],
    );
    await deploy(proposal);
    const pods = await live.kube("east").list("v1", "Pod", "nvidia-device-plugin");
    assert.deepEqual(
      pods.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ spec }) => spec.nodeName),
      ["node-2"],
    );
  });

  it("says that protection blocks a deletion, and reports the preview that then fails", async () => {
    const { report } = await propose(on("east", { devicePlugin: false }));
    assert.match(report.verdict, /^blocked/);
    const failed = await reviewJson(["--live"], 1);
    assert.equal(failed.verdict, "the preview failed");
    assert.match(failed.errors.join("\n"), /east\/device-plugin.*cannot be deleted\nbecause it is protected/);
    assert.equal(failed.changes[0].blocked, "protected");
  });

  it("predicts a removed site beside a protected hub, and a workload's selector in the run that lifts protection", async () => {
    const helmRelease = { name: "nvidia-device-plugin", selectorLabelsOverride: { app: "gpu" } };
    const proposal = await propose({ protect: false }, on("west", null), on("east", { devicePlugin: { helmRelease } }));
    const { report } = proposal;
    assert.ok(listed(report).includes("delete hub Peer west"));
    assert.ok(listed(report).includes("release west Namespace team-a"));
    assert.deepEqual(report.changes.find(({ action }) => action === "replace").immutableFields, ["spec.selector"]);
    await deploy(proposal);
    assert.ok(await live.kube("west").find("v1", "Namespace", "team-a"));
    assert.equal(await live.kube("west").find("apps/v1", "DaemonSet", "kilo", "kube-system"), undefined);
  });

  it("predicts a removed component and a renamed queue", async () => {
    const { queues } = deployed.kueue;
    const { quotas } = deployed.clusters.east.kueue;
    const proposal = await propose(
      on("hub", { novaScheduler: false, rotate: null }),
      { kueue: { queues: { batch: null, jobs: queues.batch } } },
      on("east", { kueue: { quotas: { batch: null, jobs: quotas.batch } } }),
    );
    const changes = listed(proposal.report);
    for (const expected of [
      "delete hub Deployment openstack/nova-scheduler",
      "delete east ClusterQueue batch",
      "create east ClusterQueue jobs",
    ]) {
      assert.ok(changes.includes(expected), expected);
    }
    await deploy(proposal);
  });

  it("reports what was changed or deleted by hand, but not what a Secret now holds", async () => {
    const typed = "typed-by-hand-0123456789";
    await live.kubectl("east", [
      "-n",
      "kube-system",
      "set",
      "image",
      "daemonset/kilo",
      "kilo=example.com/kilo:patched",
    ]);
    await live.kubectl("east", ["delete", "clusterrolebinding", "kilo"]);
    const patch = JSON.stringify({ stringData: { key: typed } });
    await live.kubectl("hub", ["-n", "kube-system", "patch", "secret", "kilo-gateway", "--patch", patch]);

    const report = await reviewJson(["--live", "--refresh", "--fail-on", "drift"], 1);
    assert.deepEqual(report.errors, []);
    assert.deepEqual(
      report.drift.map(({ cluster, object, missing }) => [cluster, object, missing]),
      [
        ["east", "ClusterRoleBinding kilo", true],
        ["east", "DaemonSet kube-system/kilo", false],
        ["hub", "Secret kube-system/kilo-gateway", false],
      ],
    );
    assert.equal(report.drift[1].fields[0].after, "example.com/kilo:patched");
    assert.deepEqual(report.drift[2].fields, [{ path: ["data", "key"], hidden: "secret" }]);
    assert.doesNotMatch(JSON.stringify(report), new RegExp(`${typed}|${btoa(typed)}`));

    // The way back that the report gives.
    const { changes } = await live.up(["--refresh"], { env: { PULUMI_K8S_ENABLE_PATCH_FORCE: "true" } });
    // Newer SDKs copy that variable into each provider's inputs.
    const performed = changes.filter(({ op, type }) => ACTIONS.includes(op) && !type.startsWith("pulumi:providers:"));
    assert.deepEqual(stepsIn(report), performed.map(({ op, name }) => `${op} ${name}`).sort());
  });
});
