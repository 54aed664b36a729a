import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import { type Live, startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";

const STACK_FILE = "tests/live/released.yaml";

describe("an upgrade from the last release", () => {
  let live: Live;
  after(() => live?.stop());

  it("replaces and deletes nothing", async () => {
    const git = async (...args) => (await run(["git", ...args], { cwd: ROOT })).trim();
    assert.equal(
      await git("rev-parse", "--is-shallow-repository"),
      "false",
      "This test needs the history: git fetch --unshallow",
    );
    const commit = process.env.FLOTILLA_UPGRADE_FROM ?? (await git("log", "-1", "--format=%H", "--", STACK_FILE));
    const old = temporaryFolder();
    await git("archive", "--output", join(old, "release.tar"), commit);
    await run(["tar", "-xf", "release.tar"], { cwd: old });
    // The sandbox has one version of each provider, so both commits run on today's packages.
    symlinkSync(join(ROOT, "node_modules"), join(old, "node_modules"));

    live = await startLive(join(old, STACK_FILE));
    const deployed = await live.up([], { cwd: old });
    const { steps } = await live.preview();

    assert.deepEqual(
      steps.filter(({ op }) => !["same", "update", "create"].includes(op)),
      [],
    );
    const kept = new Set(steps.map(({ urn }) => urn));
    assert.ok(deployed.steps.length > 100);
    assert.ok(deployed.steps.some(({ urn }) => kept.has(urn)));
  });
});
