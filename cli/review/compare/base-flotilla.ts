/** Which Flotilla records the base, and the packages that it and the user's features need there. */
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { UserError } from "../../../components/common";
import { run } from "../../../fleet/run";
import { isOutside, LOCK, Packages } from "../program/packages";
import type { Comparison } from "./comparison";

/** The Flotilla that is running. */
const PACKAGE = dirname(require.resolve("flotilla/package.json"));
const NAME = "flotilla";
const COMMAND = join("bin", "flotilla.js");

/** A commit, checked out beside the working tree. */
export interface Checkout {
  /** As the user gave it. */
  readonly ref: string;
  readonly repository: string;
  readonly tree: string;
}

export interface Recorder extends Pick<Comparison, "versions"> {
  /** The path of its `bin/flotilla.js`. */
  readonly command: string;
  readonly warnings?: readonly string[];
}

function share(modules: string, { root }: Packages): void {
  rmSync(join(root, "node_modules"), { recursive: true, force: true });
  symlinkSync(modules, join(root, "node_modules"), "junction");
}

async function install({ root }: Packages, ref: string, flags: readonly string[]): Promise<void> {
  const command = ["npm", "ci", ...flags, "--prefer-offline", "--no-audit", "--no-fund"];
  await run(`${ref} has another ${LOCK}, and its packages cannot be installed.`, command, root);
}

/** The commit's own code, if the repository holds Flotilla's sources. */
async function fromSources({ ref, repository, tree }: Checkout): Promise<Recorder | undefined> {
  const path = relative(repository, PACKAGE);
  const folder = join(tree, path);
  if (isOutside(path) || path.split(sep).includes("node_modules") || !existsSync(join(folder, COMMAND)))
    return undefined;
  const [old, fresh] = [new Packages(folder, folder), new Packages(PACKAGE, PACKAGE)];
  const modules = require.resolve.paths("esbuild")?.find((each) => existsSync(join(each, "esbuild")));
  // Not the folder above the real esbuild, which under pnpm holds nothing else.
  if (old.lock === fresh.lock && modules) share(modules, old);
  else await install(old, ref, ["--ignore-scripts", "--omit=dev"]);
  return { command: join(folder, COMMAND) };
}

/** The version that the project's lock file names at the commit, unless the running one will do. */
async function fromPackage({ ref }: Checkout, old: Packages, fresh: Packages): Promise<Recorder | undefined> {
  const isSame = old.digestWithDependencies(NAME) === fresh.digestWithDependencies(NAME);
  const isRunning = fresh.isInstalledAt(NAME, PACKAGE);
  const isUpgrade = old.digestOf(NAME) !== fresh.digestOf(NAME);
  if (!old.has(NAME) || isSame || (!isUpgrade && !isRunning)) return undefined;
  if (!old.pins(NAME)) {
    const cause = `${ref} has another Flotilla, and no ${LOCK} there says which. So it cannot be installed.`;
    throw new UserError(`${cause}\n  Run flotilla record > base.json at ${ref}, and review with --base base.json.`);
  }
  if (fresh.pins(NAME) && !isRunning) {
    const cause = `This change has another Flotilla than ${ref}, but that is not the one that is running.`;
    throw new UserError(`${cause}\n  In the project, run npm install, and then: npx --no -- flotilla review`);
  }
  // From git, only its own script builds Flotilla.
  await install(old, ref, [`--ignore-scripts=${!old.isFromGit(NAME)}`, "--include=dev"]);
  const versions = {
    before: old.describe(NAME),
    after: fresh.pins(NAME) ? fresh.describe(NAME) : "the one that is running",
  };
  return { command: join(old.folderOf(NAME), COMMAND), versions: isUpgrade ? versions : undefined };
}

/** `folder` is the project's in the working tree, and `oldFolder` the project's in the checkout. */
export async function recorderFor(checkout: Checkout, folder: string, oldFolder: string): Promise<Recorder> {
  const [old, fresh] = [new Packages(oldFolder, checkout.tree), new Packages(folder, checkout.repository)];
  const own = (await fromSources(checkout)) ?? (await fromPackage(checkout, old, fresh));
  const modules = join(fresh.root, "node_modules");
  // For what a user's features import.
  if (!existsSync(join(old.root, "node_modules")) && existsSync(modules)) {
    if (old.lock === fresh.lock || old.lock === undefined) share(modules, old);
    else await install(old, checkout.ref, ["--ignore-scripts", "--include=dev"]);
  }
  const warning = `${checkout.ref} does not hold Flotilla's code, so both sides were recorded by the installed version.`;
  return (
    own ?? {
      command: join(PACKAGE, COMMAND),
      warnings: old.pins(NAME) && fresh.isInstalledAt(NAME, PACKAGE) ? [] : [warning],
    }
  );
}
