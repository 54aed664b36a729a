import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run as runProgram } from "../../sandbox/system/processes";
import { type Live, startLive } from "../support/live";
import { passwordsOf } from "../support/secrets";

const network = (n) => ({
  podCidr: `10.${n}0.0.0/16`,
  serviceCidr: `10.${n}1.0.0/16`,
  wireguardCidr: `10.4.${n}.0/24`,
});
const site = (context, n, rest) => ({
  context,
  network: network(n),
  nodes: { n1: { labels: { gpu: "yes" } } },
  kilo: { distribution: "k3s", cni: "flannel", gateway: { node: "n1", endpoint: `198.51.100.${n}:51820` } },
  ...rest,
});
const UP = ["up", "--yes", "--skip-preview"];
// A run must be caught halfway.
const AT_ONCE = { longestPause: 50 };

describe("the second day", () => {
  let live: Live;
  let passwords;
  const clusters = { hub: site("hub", 1, { role: "hub" }), edge: site("edge", 2), lab: site("lab", 3) };
  const config = { "flotilla:clusters": clusters };
  const daemonSets = (cluster) => live.kube(cluster).list("apps/v1", "DaemonSet");
  const uids = async (cluster) => (await daemonSets(cluster)).map(({ metadata }) => metadata.uid);
  const teamOn = async (cluster) =>
    [...new Set((await daemonSets(cluster)).map(({ metadata }) => metadata.labels.team))].join();
  const peers = async (cluster) =>
    (await live.kube(cluster).list("kilo.squat.ai/v1alpha1", "Peer")).map(({ metadata }) => metadata.name);
  const resourceCount = () => JSON.parse(live.state()).checkpoint.latest.resources.length;
  const setTeam = (team) => {
    for (const cluster of Object.values(clusters)) cluster.workloadDefaults = { labels: { team } };
    return live.setConfig(config);
  };

  before(async () => {
    live = await startLive(config);
  });
  after(() => live?.stop());

  it("recovers from a killed up with the same secrets and objects, and can then rotate", async () => {
    const run = live.startPulumi(UP);
    await live.eventually(() => run.stepsSoFar().some(({ type }) => type.endsWith(":DaemonSet")), AT_ONCE);
    await run.kill();
    const secrets = async () =>
      (
        await Promise.all(
          Object.keys(clusters).map((each) =>
            live.kube(each).list("v1", "Secret", "kube-system", "app.kubernetes.io/managed-by=flotilla"),
          ),
        )
      ).flat();
    assert.equal((await live.pulumi(["cancel", "--yes"])).code, 0);
    const [early, earlySecrets] = [await passwordsOf(live), await secrets()];
    assert.ok(Object.keys(early).length > 0);

    await live.up();
    assert.equal((await live.pulumi(["refresh", "--yes", "--skip-preview", "--clear-pending-creates"])).code, 0);
    passwords = await passwordsOf(live);
    assert.deepEqual({ ...passwords, ...early }, passwords);
    const later = await secrets();
    for (const { metadata, data } of earlySecrets)
      assert.deepEqual(later.find((each) => each.metadata.uid === metadata.uid)?.data, data);

    clusters.edge.rotate = { wireguard: 2 };
    await live.setConfig(config);
    assert.doesNotMatch((await live.up()).output, /pending|conflict/i);
    const rotated = await passwordsOf(live);
    assert.deepEqual(
      Object.keys(rotated)
        .filter((name) => rotated[name] !== passwords[name])
        .map((name) => name.split("/")[0]),
      ["edge"],
    );
    passwords = rotated;
  });

  it("keeps no side file beside the state, and gets past one that a kill has left empty", async () => {
    const sideFiles = ["find", join(live.folder, ".pulumi"), "-name", "*.attrs"];
    assert.equal(await runProgram(sideFiles), "");
    writeFileSync(`${live.sandbox.workspace.stateFile}.attrs`, "");
    assert.match((await live.pulumi(["cancel", "--yes"])).output, /failed to load checkpoint: EOF/);
    await runProgram([...sideFiles, "-empty", "-delete"]);
    assert.deepEqual(await passwordsOf(live), passwords);
  });

  it("loses nothing when an API server stops during up", async () => {
    const [count, before] = [resourceCount(), await uids("edge")];
    await setTeam("one");
    const run = live.startPulumi(UP);
    await live.eventually(() => run.stepsSoFar().some(({ name }) => name === "edge/provider"), AT_ONCE);
    await live.stopApiServer("edge");
    assert.notEqual((await run.done).code, 0);
    assert.equal(resourceCount(), count);
    await live.startApiServer("edge");
    await live.up();
    assert.deepEqual([await teamOn("edge"), await uids("edge")], ["one", before]);
  });

  it("ships past an offline site with the flag that the preflight prints", async () => {
    await live.stopApiServer("edge");
    clusters.edge.wave = 0;
    clusters.edge.devicePlugin = { nodeSelector: { gpu: "yes" } };
    clusters.hub.devicePlugin = { nodeSelector: { gpu: "yes" } };
    await setTeam("two");
    const count = resourceCount();
    const [, pattern] = /Cluster edge is unreachable.*\s+To go on without it, add: --exclude '(.*)'/.exec(
      (await live.pulumi(["preview"])).output,
    );
    await live.up(["--exclude", pattern]);
    assert.deepEqual([await teamOn("hub"), await teamOn("lab"), await peers("hub")], ["two", "two", ["edge", "lab"]]);
    assert.ok(resourceCount() > count);
    const status = await live.flotilla(["status", "--stack", "test"]);
    assert.equal(status.code, 1);
    assert.match(status.stdout, /^edge: unreachable[\s\S]*^hub: ready[\s\S]*^lab: ready/m);
  });

  it("lets the site catch up", async () => {
    await live.startApiServer("edge");
    const { changes } = await live.up();
    assert.deepEqual(
      changes.filter(({ name }) => /^(hub|lab)\//.test(name)),
      [],
    );
    assert.equal(await teamOn("edge"), "two");
  });

  it("keeps the CRD and every Peer through another version of both it and its component, and the way back", async () => {
    const crd = () =>
      live.kube("hub").get("apiextensions.k8s.io/v1", "CustomResourceDefinition", "peers.kilo.squat.ai");
    const path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/addedLater";
    const newField = {
      target: { kind: "CustomResourceDefinition" },
      json: [{ op: "add", path, value: { type: "string" } }],
    };
    const kept = async () => [
      (await crd()).metadata.uid,
      ...(await live.kube("hub").list("kilo.squat.ai/v1alpha1", "Peer")).map(({ metadata }) => metadata.uid),
    ];
    const before = await kept();
    assert.equal(before.length, 3);
    for (const [tag, running] of [
      ["0.6.0", /kilo:0\.6\.0/],
      [undefined, /kilo:0\.7\./],
    ]) {
      clusters.hub.images = { overrides: { kilo: { tag } } };
      clusters.hub.patches = tag ? { newField } : {};
      await live.setConfig(config);
      const { changes } = await live.up();
      assert.deepEqual(
        changes.filter(({ type }) => type.endsWith(":CustomResourceDefinition")).map(({ op }) => op),
        ["update"],
      );
      assert.equal(JSON.stringify((await crd()).spec).includes("addedLater"), Boolean(tag));
      assert.match(
        JSON.stringify(await live.kube("hub").get("apps/v1", "DaemonSet", "kilo-gateway", "kube-system")),
        running,
      );
      assert.deepEqual(await kept(), before);
    }
  });

  it("replaces nothing for a new CA and new credentials, nor for a new name with the old id", async () => {
    await live.renewCredentials("lab");
    clusters.research = { ...clusters.lab, id: "lab" };
    delete clusters.lab;
    await live.setConfig(config);
    assert.deepEqual(
      (await live.up()).changes.map(({ op, name }) => `${op} ${name}`),
      ["update lab/provider"],
    );
  });

  it("finds and repairs an object edited by hand and one deleted by hand", async () => {
    await live.kubectl("hub", [
      "--namespace",
      "kube-system",
      "set",
      "image",
      "daemonset/kilo",
      "kilo=example.com/kilo:edited",
    ]);
    await live.kube("hub").delete("kilo.squat.ai/v1alpha1", "Peer", "edge");
    const { code, output, changes } = await live.pulumi(["up", "--yes", "--refresh"], {
      env: { PULUMI_K8S_ENABLE_PATCH_FORCE: "true" },
    });
    assert.equal(code, 0, output);
    assert.deepEqual(
      changes
        .filter(({ op, type }) => op !== "refresh" && type.startsWith("kubernetes:"))
        .map(({ op, type }) => `${op} ${type.split(":").at(-1)}`)
        .sort(),
      ["create Peer", "update DaemonSet"],
    );
    assert.doesNotMatch(JSON.stringify(await daemonSets("hub")), /edited/);
    assert.deepEqual(await peers("hub"), ["edge", "lab"]);
    assert.deepEqual(await passwordsOf(live), passwords);
  });

  it("retires a live site in two steps, of which the second touches no cluster", async () => {
    clusters.research.retire = true;
    await live.setConfig(config);
    await live.up();
    assert.deepEqual([await peers("hub"), await daemonSets("research")], [["edge"], []]);
    assert.equal((await live.kube("research").get("v1", "Node", "n1")).metadata.labels.gpu, undefined);

    await live.stopApiServer("research");
    delete clusters.research;
    await live.setConfig(config);
    assert.deepEqual((await live.up()).changes.map(({ op, name }) => `${op} ${name}`).sort(), [
      "delete lab/cluster",
      "delete lab/provider",
    ]);
  });

  it("retires a dead site without its context, and the hub forgets its key", async () => {
    await live.stopApiServer("edge");
    Object.assign(clusters.edge, { retire: "dead", context: "long-gone" });
    writeFileSync(live.stackFile, JSON.stringify({ config }));
    await live.up();
    assert.deepEqual(await peers("hub"), []);
    const names = JSON.parse(live.state()).checkpoint.latest.resources.map(({ urn }) => urn.split("::").at(-1));
    assert.deepEqual(
      names.filter((name) => name.startsWith("edge/")),
      ["edge/cluster", "edge/provider"],
    );
    assert.deepEqual(
      await passwordsOf(live),
      Object.fromEntries(Object.entries(passwords).filter(([name]) => name.startsWith("hub/"))),
    );
  });
});
