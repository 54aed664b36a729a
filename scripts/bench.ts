import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { measureGroups, measureLiveGroups } from "../bench/groups";
import { type LiveResult, measureLive } from "../bench/live";
import { measureHelm, measureOffline, type OfflineResult } from "../bench/offline";
import { report, SIZES } from "../bench/report";
import { logToStderr } from "../sandbox/tools/cache";

const RUNS = 3;
const OFFLINE_SIZES = [SIZES.dev, 10, SIZES.large, SIZES.largest];

function parseSizes(text: string): number[] {
  const sizes = text === "none" ? [] : text.split(",").map(Number);
  if (sizes.every((size) => Number.isInteger(size) && size >= SIZES.dev)) return [...new Set(sizes)];
  throw new InvalidArgumentError(`Give numbers of at least ${SIZES.dev}, joined by commas, or none.`);
}

/** `npm run bench`: prints the tables of docs/performance.md. Progress goes to standard error. */
export async function main(args: readonly string[]): Promise<number> {
  const sizes = new Command("npm run bench --")
    .option("--offline <sizes>", "fleets for the offline commands", parseSizes, OFFLINE_SIZES)
    .option("--live <sizes>", "fleets to deploy onto a sandbox", parseSizes, [SIZES.dev])
    .option("--no-groups", "leave out the 1,000 sites in groups")
    .option("--live-groups", "also deploy 4 and 16 sites in groups, on 17 local clusters")
    .parse(args, { from: "user" })
    .opts<{ offline: number[]; live: number[]; groups: boolean; liveGroups?: boolean }>();
  const folder = mkdtempSync(join(tmpdir(), "flotilla-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  process.on("SIGINT", () => process.exit(128 + constants.signals.SIGINT));
  logToStderr("With the default sizes and the sandbox's tools built, this takes about ten minutes.");

  const offline: OfflineResult[] = [];
  for (const size of sizes.offline) offline.push(await measureOffline(folder, size, size > SIZES.large ? 1 : RUNS));
  const large = offline.find(({ size }) => size === SIZES.large);
  const helm = large && (await measureHelm(folder, large.rendered));
  const live: LiveResult[] = [];
  for (const size of sizes.live) live.push(await measureLive(folder, size, RUNS));
  const groups = sizes.groups ? await measureGroups(folder, RUNS) : undefined;
  const liveGroups = sizes.liveGroups ? await measureLiveGroups(folder) : undefined;
  console.log(report({ offline, helm, live, groups, liveGroups }));
  return 0;
}
