import assert from "node:assert/strict";
import { BUILT_IN } from "../../../fleet/stack/schema";
import { planOf } from "../../support/offline";
import { changed, FLEET, on, review, spoke } from "./fleet";

const PROTECTED = changed(FLEET, { protect: true }, on("west", spoke("west", 2)));

async function protectedIds(config) {
  const { resources } = (await planOf(config)).recording;
  return [...new Set(resources.filter(({ options }) => options.protect).map(({ name }) => name.split("/")[0]))].sort();
}

function blockedIn({ changes }) {
  return changes.filter(({ blocked }) => blocked).map(({ cluster, object }) => `${cluster} ${object}`);
}

describe("flotilla:protect", () => {
  it("is off by default", async () => {
    assert.deepEqual(await protectedIds(FLEET), []);
  });

  it("covers every cluster that does not opt out, or one that opts in", async () => {
    assert.deepEqual(await protectedIds(changed(PROTECTED, on("east", { protect: false }))), ["hub", "west"]);
    assert.deepEqual(await protectedIds(changed(FLEET, on("east", { protect: true }))), ["east"]);
  });

  it("protects no parent, whose children would inherit it", async () => {
    const { resources } = (await planOf(PROTECTED)).recording;
    const parents = new Set(resources.map(({ parent }) => parent));
    assert.deepEqual(
      resources.filter(({ name, options }) => options.protect && parents.has(name)),
      [],
    );
  });

  it("leaves a retired cluster free to go", async () => {
    assert.deepEqual(await protectedIds(changed(PROTECTED, on("west", { retire: true }))), ["east", "hub"]);
  });

  it("blocks a component's removal, also in the run that lifts it", async () => {
    for (const protect of [true, false]) {
      const report = await review(PROTECTED, on("east", { devicePlugin: false, protect }));
      assert.ok(blockedIn(report).includes("east DaemonSet nvidia-device-plugin/nvidia-device-plugin"));
      assert.match(report.verdict, /^blocked, with \d+ deletions/);
    }
  });

  it("blocks a replacement, except in the run that lifts it", async () => {
    const helmRelease = { name: "nvidia-device-plugin", selectorLabelsOverride: { app: "gpu" } };
    const selector = on("east", { devicePlugin: { helmRelease } });
    assert.deepEqual(blockedIn(await review(PROTECTED, selector)), [
      "east DaemonSet nvidia-device-plugin/nvidia-device-plugin",
    ]);
    assert.deepEqual(blockedIn(await review(PROTECTED, selector, on("east", { protect: false }))), []);
  });

  for (const credential of Object.keys(BUILT_IN.clusterSchema.shape.rotate.unwrap().shape)) {
    it(`lets ${credential} rotate`, async () => {
      const cluster = credential.startsWith("nova") ? "hub" : "east";
      const report = await review(PROTECTED, on(cluster, { rotate: { [credential]: 2 } }));
      assert.deepEqual(report.rotations, [{ cluster, credential, source: "generated", from: 1, to: 2 }]);
      assert.deepEqual(blockedIn(report), []);
    });
  }

  it("lets Jobs run again, a gateway move and a spoke's address change", async () => {
    const report = await review(
      PROTECTED,
      on("hub", { images: { registry: "mirror.example.com" } }),
      on("east", { apiServer: "https://east.example.com:6443", kilo: { gateway: { node: "node-2" } } }),
    );
    const replaced = new Set(report.changes.filter(({ action }) => action === "replace").map(({ kind }) => kind));
    assert.deepEqual([...replaced].sort(), ["Job", "MultiKueueCluster", "RandomPassword"]);
    assert.deepEqual(blockedIn(report), []);
  });

  it("lets a tenant's rights be taken away, and the hub's refusals be turned off", async () => {
    const tenants = (viewers) => ({ kueue: { tenants: { "team-a": { viewers } } } });
    const start = changed(PROTECTED, tenants([{ kind: "Group", name: "a" }]));
    const report = await review(start, { kueue: { ...tenants([]).kueue, refuseOversizeJobs: false } });
    const deleted = report.changes.filter(({ action }) => action === "delete").map(({ kind }) => kind);
    assert.ok(["RoleBinding", "ValidatingAdmissionPolicy"].every((kind) => deleted.includes(kind)));
    assert.deepEqual(blockedIn(report), []);
  });

  for (const mode of ["direct", "ocm"]) {
    it(`lets a site retire and leave once its own protection is lifted, in ${mode} mode`, async () => {
      const start = changed(PROTECTED, { kueue: { mode } });
      assert.ok(blockedIn(await review(start, on("west", { retire: true }))).includes("hub Peer west"));

      const lifted = changed(start, on("west", { protect: false }));
      assert.equal((await review(start, lifted)).verdict, "no object changes, but protection is lifted on 1 cluster");
      assert.deepEqual(blockedIn(await review(lifted, on("west", { retire: true }))), []);
      assert.deepEqual(blockedIn(await review(lifted, on("west", null))), []);
    });
  }

  it("keeps the hub's links to the other sites protected meanwhile", async () => {
    const { resources } = (await planOf(changed(PROTECTED, on("west", { protect: false })))).recording;
    const isProtected = (name) => resources.find((each) => each.name === name).options.protect;
    assert.deepEqual(["hub/kilo/peer-east", "hub/kilo/peer-west"].map(isProtected), [true, false]);
  });
});
