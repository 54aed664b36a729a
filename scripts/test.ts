import { availableParallelism } from "node:os";
import { join } from "node:path";
import { runVisibly } from "../sandbox/system/processes";
import { kueue, kueueManifests, nfdCrds, ocmCrds } from "../sandbox/tools/kubernetes";
import { nfdPrograms } from "../sandbox/tools/nfd";
import { PROJECT } from "../sandbox/workspace";
import { installSandbox } from "./test-tools";

function namesFiles(args: readonly string[]): boolean {
  return args.some((arg) => arg.endsWith(".ts"));
}

/** Runs the files that `args` name, or else all of the folder's, `jobs` at a time. */
function mocha(folder: string, jobs: number, args: readonly string[]): Promise<number> {
  const whole = ["--parallel", "--jobs", String(jobs), `tests/${folder}/**/*.test.ts`];
  const argv = [process.execPath, require.resolve("mocha/bin/mocha.js"), ...(namesFiles(args) ? [] : whole), ...args];
  return runVisibly(argv, { cwd: PROJECT });
}

async function liveTests(args: readonly string[]): Promise<number> {
  await installSandbox([kueue, kueueManifests, ocmCrds, nfdCrds]);
  if (!namesFiles(args)) console.log("Running the live tests. They take about 25 min on two cores.");
  // A file waits on its clusters about as long as it computes.
  return mocha("live", Math.min(availableParallelism() + 1, 6), ["--timeout", "10m", "--slow", "1m", ...args]);
}

async function programTests(args: readonly string[]): Promise<number> {
  const installed = await runVisibly([join(PROJECT, "tests", "programs", "install.sh")]);
  if (installed !== 0) return installed;
  await installSandbox(nfdPrograms);
  return mocha("programs", 1, ["--timeout", "15m", "--slow", "1m", ...args]);
}

/** `npm test` runs the unit tests, `--live` the live ones and `--programs` those. The rest is for mocha. */
export async function main(args: readonly string[]): Promise<number> {
  if (args[0] === "--programs") return programTests(args.slice(1));
  if (args[0] === "--live") return liveTests(args.slice(1));
  if (args.some((arg) => arg.includes("tests/live/"))) return liveTests(args);
  return mocha("unit", availableParallelism(), args);
}
