// Compiles the package into dist/. Only an installed package runs that: a clone always runs its sources.
const { spawnSync } = require("node:child_process");
const { cpSync, existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

const root = join(__dirname, "..");
const dist = join(root, "dist");
const settings = join(root, "tsconfig.build.json");

/** npm runs `prepare` to pack and to install from git, but also for `npm ci` and the first `npx flotilla` in a clone. */
function isForTheCloneItself() {
  const { npm_command: command, npm_config_local_prefix: project } = process.env;
  return ["ci", "install", "exec"].includes(command) && project !== undefined && realpathSync(project) === root;
}

function compile() {
  const tsc = [require.resolve("typescript/bin/tsc"), "--project", settings];
  // Standard output is npm's, which prints the tarball's name there.
  const { status } = spawnSync(process.execPath, tsc, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) process.exit(status ?? 1);
}

/** The scripts that pods run stand beside their components, and the sandbox's Go modules beside its code. */
function copyOtherFiles() {
  const filter = (path) => !/(\.ts|__pycache__|\.ruff_cache)$/.test(path);
  for (const folder of ["components", "sandbox"]) {
    cpSync(join(root, folder), join(dist, folder), { recursive: true, filter });
  }
}

function write(path, text) {
  mkdirSync(dirname(join(dist, path)), { recursive: true });
  writeFileSync(join(dist, path), `${text}\n`);
}

// `flotilla new` packs an installed package again. That has no sources, and its dist/ is the one to keep.
if (existsSync(settings) && !isForTheCloneItself()) {
  rmSync(dist, { recursive: true, force: true });
  compile();
  copyOtherFiles();
  require("./describe-arguments").describeArguments(join(dist, "components"));
  // `flotilla review` starts this file beside the folder cli/, as in a clone.
  write("bin/flotilla.js", 'require("../cli/main.js");');
}
