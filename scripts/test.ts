import { availableParallelism } from "node:os";
import { runVisibly } from "../sandbox/system/processes";
import { installTools, logToStderr } from "../sandbox/tools/cache";
import { kubernetes, kueue, kueueManifests, kwok, nfdCrds, ocmCrds } from "../sandbox/tools/kubernetes";
import { choosePulumi } from "../sandbox/tools/pulumi";
import { PROJECT } from "../sandbox/workspace";

const LIVE_TESTS = "tests/live/**/*.test.ts";

function mocha(...args: string[]): Promise<number> {
  return runVisibly([process.execPath, require.resolve("mocha/bin/mocha.js"), ...args], { cwd: PROJECT });
}

async function liveTests(args: readonly string[]): Promise<number> {
  // Beforehand, so that no test's time limit runs while a compiler does.
  const pulumi = await choosePulumi(logToStderr);
  await installTools([...pulumi.tools, kubernetes, kwok, kueue, kueueManifests, ocmCrds, nfdCrds]);

  const timeout = ["--timeout", "10m", "--slow", "1m"];
  if (args.some((arg) => arg.endsWith(".ts"))) return mocha(...timeout, ...args);
  // Each file has clusters of its own, and waits on them about as long as it computes.
  const jobs = Math.min(availableParallelism() + 1, 6);
  console.log(`Running the live tests, ${jobs} files at a time. They take about 20 min on two cores.`);
  return mocha(...timeout, "--parallel", "--jobs", String(jobs), LIVE_TESTS, ...args);
}

/** `npm test` runs the unit tests and then the live ones; `--live` leaves out the first. The rest is for mocha. */
export async function main(args: readonly string[]): Promise<number> {
  if (args[0] === "--live") return liveTests(args.slice(1));
  if (args.some((arg) => arg.endsWith(".ts"))) return liveTests(args);
  return (
    (await mocha("--parallel", "--jobs", String(availableParallelism()), "tests/unit/**/*.test.ts", ...args)) ||
    liveTests(args)
  );
}
