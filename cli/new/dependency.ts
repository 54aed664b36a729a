import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { run } from "../../fleet/run";
import { type Files, inScratchFolder } from "./folder";
import { originOf } from "./origin";

/** How a project gets one exact Flotilla. */
export interface Dependency {
  /** For package.json. */
  readonly spec: string;
  /** What the project has to keep for that. */
  readonly files: Files;
}

function packed(root: string): Promise<Dependency> {
  return inScratchFolder(async (scratch) => {
    // With scripts off in the user's .npmrc, a clone would pack an old build, or none.
    const pack = ["npm", "pack", "--ignore-scripts=false", "--loglevel=error", `--pack-destination=${scratch}`];
    await run(
      `Flotilla cannot be packed, so nothing was written.\n  If ${root} is a clone, run npm ci there.`,
      pack,
      root,
    );
    const [name = ""] = readdirSync(scratch);
    const tarball = readFileSync(join(scratch, name));
    // Two builds may have one version. With a name of its own, npm and a reviewer both notice a new one.
    const path = `vendor/${basename(name, ".tgz")}-${hash("sha256", tarball).slice(0, 8)}.tgz`;
    return { spec: `file:${path}`, files: { [path]: tarball } };
  });
}

/** By URL and commit if anyone can fetch just this Flotilla there, and otherwise by a tarball. */
export async function dependencyOn(root: string, { tarball = false } = {}): Promise<Dependency> {
  const origin = tarball ? { why: "of --tarball" } : await originOf(root);
  if ("url" in origin) return { spec: origin.url, files: {} };
  console.error(`Flotilla goes in as a tarball, because ${origin.why}. Packing it can take a minute.`);
  return packed(root);
}
