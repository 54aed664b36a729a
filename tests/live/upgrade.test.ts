import assert from "node:assert/strict";
import { join } from "node:path";
import { type Live, startLive } from "../support/live";
import { checkOut, RELEASES } from "../support/release";
import { passwordsOf } from "../support/secrets";
import { fleet } from "../unit/kueue/stacks";

const STACK_FILE = "tests/live/released.yaml";
const ADDON_API = "addon.open-cluster-management.io/v1alpha1";
const OURS = "app.kubernetes.io/managed-by=flotilla";

/** Kueue's objects in the template that the hub's add-on gives each spoke. */
async function queuesGiven(hub) {
  const [{ spec }] = await hub.list(ADDON_API, "ClusterManagementAddOn");
  const given = {};
  for (const { name, namespace, configs } of spec.installStrategy.placements.filter((each) => each.configs)) {
    const placement = await hub.get("cluster.open-cluster-management.io/v1beta1", "Placement", name, namespace);
    const [expression] = placement.spec.predicates[0].requiredClusterSelector.celSelector.celExpressions;
    const { manifests } = (await hub.get(ADDON_API, "AddOnTemplate", configs[0].name)).spec.agentSpec.workload;
    for (const spoke of JSON.parse(expression.split(" in ")[1]))
      given[spoke] = manifests.filter(({ apiVersion }) => apiVersion.startsWith("kueue."));
  }
  return given;
}

for (const [version, commit] of Object.entries(RELEASES)) {
  describe(`an upgrade from release ${version}`, () => {
    let live: Live;
    after(() => live?.stop());

    /** `pick` of each object of ours of these kinds, by cluster and name. */
    async function onClusters(apiVersion, kind, pick) {
      const lists = live.clusters.all.map(async ({ spec }) =>
        (await live.kube(spec.name).list(apiVersion, kind, undefined, OURS)).map((object) => [
          `${spec.name} ${object.metadata.namespace}/${object.metadata.name}`,
          pick(object),
        ]),
      );
      return Object.fromEntries((await Promise.all(lists)).flat());
    }

    const whatMustStay = async () => ({
      passwords: await passwordsOf(live),
      secrets: await onClusters("v1", "Secret", ({ data }) => data),
      marks: await onClusters("v1", "ServiceAccount", ({ metadata }) => [metadata.uid, metadata.annotations]),
    });

    it("replaces and deletes nothing, and keeps every secret and owner's mark", async () => {
      const old = await checkOut(commit);
      live = await startLive(join(old, STACK_FILE));
      const deployed = await live.up([], { cwd: old });
      const before = await whatMustStay();
      for (const each of Object.values(before)) assert.ok(Object.keys(each).length > 5);

      const { steps, changes } = await live.up();
      assert.deepEqual(
        changes.filter(({ op }) => op !== "update" && op !== "create"),
        [],
      );
      const kept = new Set(steps.map(({ urn }) => urn));
      assert.deepEqual(
        deployed.steps.filter(({ urn }) => !kept.has(urn)),
        [],
      );
      assert.deepEqual(await whatMustStay(), before);
    });

    it("in Kueue's ocm mode, goes on giving each spoke every queue that it had", async () => {
      await live?.stop();
      const { kueue, clusters } = fleet({ mode: "ocm", queues: { training: null } });
      const alike = { hub: clusters.hub, east: { ...clusters.west, context: "east" }, west: clusters.west };
      live = await startLive({ "flotilla:kueue": kueue, "flotilla:clusters": alike });
      await live.up([], { cwd: await checkOut(commit) });
      const before = await queuesGiven(live.kube("hub"));
      assert.deepEqual(
        Object.values(before).map((objects) => objects.length),
        [3, 3],
      );

      const { changes } = await live.up();
      assert.deepEqual(
        changes.filter(({ op }) => op !== "update" && op !== "create"),
        [],
      );
      assert.deepEqual(await queuesGiven(live.kube("hub")), before);
      assert.equal((await live.kube("hub").list(ADDON_API, "AddOnTemplate")).length, 2);
    });
  });
}
