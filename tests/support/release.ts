import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import { temporaryFolder } from "./clusters";
import { ROOT } from "./offline";

/** Add each release here, and never remove one. */
export const RELEASES = { "0.1.0": "e12ca7d" };

export async function checkOut(commit) {
  const folder = temporaryFolder();
  await run(["git", "archive", "--output", join(folder, "release.tar"), commit], { cwd: ROOT }).catch((cause) => {
    throw new Error(`This test needs commit ${commit}. In a shallow clone, run: git fetch --unshallow`, { cause });
  });
  await run(["tar", "-xf", "release.tar"], { cwd: folder });
  // The sandbox has one version of each provider, so both commits run on today's packages.
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}
