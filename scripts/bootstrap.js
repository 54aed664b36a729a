// Runs a TypeScript script of this folder on a fresh clone: plain Node until the dependencies are there.
const { spawnSync } = require("node:child_process");
const { existsSync, lstatSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

function checkNode() {
  const wanted = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(wanted, "en", { numeric: true }) >= 0) return;
  console.error(`Node ${wanted} or later is needed, and this is ${process.versions.node}. See https://nodejs.org.`);
  process.exit(1);
}

function dependenciesAreCurrent() {
  // A linked node_modules is another checkout's, which `npm ci` would empty.
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  // npm writes this list last, so an interrupted install has none.
  if (!existsSync(join(root, "node_modules", ".package-lock.json"))) return false;
  const installed = readJson("node_modules", ".package-lock.json").packages;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

checkNode();
if (!dependenciesAreCurrent()) {
  console.error("Installing dependencies with `npm ci`, which takes about half a minute.");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(status ?? 1);
}

require("../bin/load-typescript.js");
const { UserError } = require("../components/common");
const [script, ...args] = process.argv.slice(2);
require(`./${script}.ts`)
  .main(args)
  .then(
    (code) => {
      process.exitCode = code;
    },
    (error) => {
      console.error(error instanceof UserError ? error.message : error);
      process.exitCode = 1;
    },
  );
