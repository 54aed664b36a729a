import assert from "node:assert/strict";
import { parseRecording } from "../../../cli/review/compare/recording-json";
import { planOf } from "../../support/offline";
import { changed, FLEET, listed, on, reportBetween, review, spoke } from "./fleet";

const OCM = changed(FLEET, { kueue: { mode: "ocm" } }, on("west", spoke("west", 2)));

describe("a review's findings", () => {
  it("are empty when nothing changes", async () => {
    const report = await review(FLEET);
    assert.equal(report.verdict, "no changes");
    assert.deepEqual([report.changes, report.links, report.diagram], [[], [], undefined]);
  });

  it("say that the hub's gateway drops every link, and a spoke's only its own", async () => {
    const { restarts } = await review(FLEET, { images: { overrides: { kilo: { tag: "0.7.1" } } } });
    const gateway = (cluster) => restarts.find((each) => each.cluster === cluster && each.object.endsWith("gateway"));
    assert.deepEqual(gateway("hub").reasons, ["image"]);
    assert.match(gateway("hub").interrupts, /Every link/);
    assert.match(gateway("east").interrupts, /link to the hub/);
  });

  it("name the cluster, and not its ManagedCluster, for what OCM delivers", async () => {
    const joined = changed(OCM, on("east", { kueue: { managedCluster: "east-prod" } }));
    const { changes, quotas } = await review(
      joined,
      on("east", { kueue: { quotas: { batch: { cpu: { cpu: "8" } } } } }),
    );
    const clustersIn = (list) => [...new Set(list.map(({ cluster }) => cluster))].sort();
    assert.deepEqual(clustersIn(changes.filter(({ resource }) => !resource)), ["east"]);
    assert.deepEqual(clustersIn(quotas), ["east", "hub"]);
  });

  it("find rotations against a recording of release 0.1.0, which has no traits", async () => {
    const { recording } = await planOf(FLEET);
    const old = JSON.stringify(recording, (key, value) => (key === "traits" ? undefined : value));
    const after = await planOf(changed(FLEET, on("east", { rotate: { wireguard: 2, multikueue: 3 } })));
    const { rotations } = reportBetween(parseRecording(old, "old"), after.recording);
    assert.deepEqual(rotations.map(({ credential, from, to }) => `${credential} ${from} ${to}`).sort(), [
      "multikueue 1 3",
      "wireguard 1 2",
    ]);
  });

  it("say what every workload's restart interrupts", async () => {
    const { restarts } = await review(OCM, { images: { registry: "mirror.example.com" } });
    assert.ok(restarts.length > 8);
    assert.deepEqual(
      restarts.filter(({ interrupts }) => !interrupts),
      [],
    );
  });

  it("do not take a change of replicas for a restart", async () => {
    const report = await review(FLEET, on("hub", { novaScheduler: { replicas: 5 } }));
    assert.deepEqual(listed(report), ["update hub Deployment openstack/nova-scheduler"]);
    assert.deepEqual(report.restarts, []);
  });

  it("name the DaemonSet that a node's new label takes away", async () => {
    const report = await review(FLEET, on("east", { nodes: { "node-1": { labels: { gpu: "none" } } } }));
    const object = "DaemonSet nvidia-device-plugin/nvidia-device-plugin";
    assert.deepEqual(report.moves, [{ cluster: "east", object, joins: [], leaves: ["node-1"] }]);
    assert.deepEqual(listed(report), ["update east NodePatch node-1"]);
  });

  it("tell what is retained from what is deleted", async () => {
    const report = await review(FLEET, on("east", { devicePlugin: false }));
    assert.deepEqual(listed(report, "release"), ["release east Namespace nvidia-device-plugin"]);
    assert.ok(listed(report, "delete").every((line) => !line.includes("Namespace")));
  });

  it("tell what a dead cluster forgets from what the hub deletes for it", async () => {
    const report = await review(OCM, on("west", { retire: "dead" }));
    assert.deepEqual(listed(report, "delete"), [
      "delete hub Peer west",
      "delete hub Placement kueue-system/kueue-addon-west",
      "delete hub AddOnTemplate kueue-addon-0.1.4-west",
      "delete west RandomPassword kilo/gateway-key",
    ]);
    assert.ok(listed(report, "forget").includes("forget west DaemonSet kube-system/kilo"));
  });

  it("find a rotation in a gateway's move to another node", async () => {
    const { rotations } = await review(FLEET, on("east", { kilo: { gateway: { node: "node-2" } } }));
    assert.deepEqual(rotations, [{ cluster: "east", credential: "wireguard", source: "generated", from: 1, to: 1 }]);
  });

  it("find a supplied secret's new ciphertext, and the restart that it causes", async () => {
    const account = { adminSecret: null, user: "nova", passwordFrom: "database" };
    const supplied = changed(
      FLEET,
      { secrets: { database: "0a0a0a0a" } },
      on("hub", { novaScheduler: { database: { account, cell0Name: null } } }),
    );
    const report = await review(supplied, { secrets: { database: "1b1b1b1b" } });
    assert.deepEqual(report.rotations, [{ cluster: "hub", credential: "database", source: "supplied" }]);
    assert.deepEqual(
      report.restarts.map(({ reasons }) => reasons),
      [["database-account"]],
    );
  });

  it("do not take a new or removed credential for a rotation", async () => {
    assert.deepEqual(
      (await review(FLEET, on("west", spoke("west", 2)), on("hub", { novaScheduler: false }))).rotations,
      [],
    );
  });

  it("list links that come, go and change, and draw them", async () => {
    const start = changed(FLEET, on("north", spoke("north", 3)));
    const endpoint = "east.example.com:51821";
    const report = await review(
      start,
      on("north", null),
      on("west", spoke("west", 2)),
      on("east", { kilo: { gateway: { endpoint } } }),
    );
    assert.deepEqual(
      report.links.map(({ change, ends }) => `${change} ${ends.map(({ cluster }) => cluster)}`),
      ["changed east,hub", "removed hub,north", "added hub,west"],
    );
    assert.equal(report.links[0].ends[0].after.endpoint, endpoint);
    assert.match(report.diagram, /north<br>\(removed\)[\s\S]*west<br>\(added\)/);
  });

  it("give a quota on the spoke and its share on the hub, in either mode", async () => {
    for (const mode of ["direct", "ocm"]) {
      const { quotas } = await review(
        changed(OCM, { kueue: { mode } }),
        on("east", { kueue: { quotas: { batch: { cpu: { cpu: "20" } } } } }),
      );
      assert.deepEqual(
        quotas.map(({ cluster, resource, before, after }) => `${cluster} ${resource} ${before} ${after}`),
        ["east cpu 16 20", "hub cpu 64 72"],
      );
    }
  });

  it("name the queues that OCM will delete on a spoke", async () => {
    const report = await review(OCM, on("west", { kueue: false }));
    assert.deepEqual(listed(report, "delete"), [
      "delete hub Placement kueue-system/kueue-addon-west",
      "delete hub AddOnTemplate kueue-addon-0.1.4-west",
      "delete west ClusterQueue batch",
      "delete west ClusterRole flotilla-multikueue-workloads",
      "delete west ClusterRoleBinding flotilla-multikueue-workloads",
      "delete west LocalQueue team-a/batch",
      "delete west ResourceFlavor cpu",
    ]);
    assert.ok(
      report.changes
        .filter(({ cluster }) => cluster === "west")
        .every(({ action, resource }) => action === "release" || !resource),
    );
  });

  it("list the permissions that a role gains", async () => {
    const { access } = await review(FLEET, on("east", { devicePlugin: { gfd: {} } }));
    assert.ok(access.some(({ grants }) => grants.includes("get, create, update on nodefeatures.nfd.k8s-sigs.io")));
    assert.ok(access.every(({ cluster, revokes }) => cluster === "east" && revokes.length === 0));
  });

  it("see no object change in a rename that keeps the id, or in a new wave", async () => {
    const report = await review(FLEET, on("east", null), on("orient", { ...FLEET.clusters.east, id: "east", wave: 2 }));
    assert.equal(report.verdict, "no object changes, but new settings for 1 cluster");
    assert.deepEqual(
      report.clusters.map(({ before, after }) => [before.name, after.name]),
      [
        ["hub", "hub"],
        ["east", "orient"],
      ],
    );
  });

  it("warn that a rename without the id deletes what it has just made", async () => {
    const { changes } = await review(FLEET, on("east", null), on("orient", FLEET.clusters.east));
    const gateway = changes.find(
      ({ action, object }) => action === "delete" && object.startsWith("DaemonSet kube-system/kilo-g"),
    );
    assert.match(gateway.note, /also created under another logical name/);
  });

  it("do not take a queue that passes to OCM for such a rename", async () => {
    const { changes } = await review(FLEET, { kueue: { mode: "ocm" } });
    const queue = changes.filter(({ cluster, kind }) => cluster === "east" && kind === "ClusterQueue");
    assert.deepEqual(
      queue.map(({ action, note }) => [action, note]),
      [
        ["create", undefined],
        ["delete", "waits until its admitted jobs end"],
      ],
    );
  });

  it("follow aliases: a hub that takes its queues local updates them", async () => {
    const local = on("hub", { kueue: FLEET.clusters.east.kueue });
    assert.ok(
      listed(await review(FLEET, { kueue: { mode: "local" } }, local)).includes("update hub ClusterQueue batch"),
    );
  });

  it("take a resource under a parent of another type for a new one", async () => {
    const { recording } = await planOf(FLEET);
    const resources = recording.resources.map((each) =>
      each.name === "east/kilo" ? { ...each, type: "other:index:Mesh" } : each,
    );
    const changes = listed(reportBetween(recording, { ...recording, resources }));
    assert.ok(["create", "delete"].every((action) => changes.includes(`${action} east DaemonSet kube-system/kilo`)));
  });
});
