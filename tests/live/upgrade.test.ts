import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import { type Live, startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";
import { passwordsOf } from "../support/secrets";

/** Add each release here, and never remove one. */
const RELEASES = { "0.1.0": "e12ca7d" };

const STACK_FILE = "tests/live/released.yaml";
const OURS = "app.kubernetes.io/managed-by=flotilla";

async function checkOut(commit) {
  const folder = temporaryFolder();
  await run(["git", "archive", "--output", join(folder, "release.tar"), commit], { cwd: ROOT }).catch((cause) => {
    throw new Error(`This test needs commit ${commit}. In a shallow clone, run: git fetch --unshallow`, { cause });
  });
  await run(["tar", "-xf", "release.tar"], { cwd: folder });
  // The sandbox has one version of each provider, so both commits run on today's packages.
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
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
  });
}
