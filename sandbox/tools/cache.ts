import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { withLock } from "../system/lock";
import { type Prerequisite, requirePrograms } from "./prerequisites";
import { duration, Progress, type Work } from "./progress";

export type Log = (line: string) => void;
export const logToStderr: Log = (line) => console.error(line);

/** Something that is installed once into the user's cache, and shared by every clone. */
export interface Tool extends Work {
  /** Everything that affects the result: versions, flags, sources. A change gives the tool a new folder. */
  readonly inputs: readonly string[];
  readonly prerequisite?: Prerequisite;
  /** Installed before this one, and only if this one is missing. */
  readonly madeFrom?: readonly Tool[];
  /** Gets what `install` needs from the network, while earlier tools of its lane compile. */
  download?(signal: AbortSignal): Promise<void>;
  /** Makes `folder`, which does not exist yet. */
  install(folder: string, signal: AbortSignal): Promise<void>;
}

export function cacheFolder(): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "flotilla");
}

export function folderOf(tool: Tool): string {
  const hash = createHash("sha256").update(JSON.stringify([process.arch, tool.inputs]));
  return join(cacheFolder(), `${tool.name}-${hash.digest("hex").slice(0, 12)}`);
}

export function programOf(tool: Tool, name: string = tool.name): string {
  return join(folderOf(tool), "bin", name);
}

// Written last. A finished folder cannot be renamed into place instead, because conda packages hold their own path.
function markerOf(tool: Tool): string {
  return join(folderOf(tool), ".complete");
}

export function isInstalled(tool: Tool): boolean {
  return existsSync(markerOf(tool));
}

function missingAmong(tools: readonly Tool[]): Tool[] {
  const missing = tools.filter((tool) => !isInstalled(tool));
  return [...new Set(missing.flatMap((tool) => [...missingAmong(tool.madeFrom ?? []), tool]))];
}

/** The slowest go first, and those that are made from others last. */
function inOrder(tools: readonly Tool[]): Tool[] {
  const basic = tools.filter(({ madeFrom }) => !madeFrom).sort((a, b) => b.seconds - a.seconds);
  return [...basic, ...tools.filter(({ madeFrom }) => madeFrom)];
}

/** Throws if the user lacks a program that installing these tools takes. */
export function checkPrerequisites(tools: readonly Tool[]): void {
  const missing = missingAmong(tools);
  if (missing.length > 0) requirePrograms(["flock", ...missing.flatMap((tool) => tool.prerequisite ?? [])]);
}

async function installOne(tool: Tool, signal: AbortSignal): Promise<void> {
  if (isInstalled(tool)) return;
  rmSync(folderOf(tool), { recursive: true, force: true });
  await tool.install(folderOf(tool), signal);
  writeFileSync(markerOf(tool), "");
}

function startInstalls(tools: readonly Tool[], progress: Progress, signal: AbortSignal, log: Log): Promise<void>[] {
  const installs = new Map<Tool, Promise<void>>();
  const lastInLane = new Map<string, Promise<void>>();
  // One after another, so that the first tool compiles while the others download.
  let downloads = Promise.resolve();
  for (const tool of tools) {
    const lane = tool.lane ?? tool.name;
    const download = tool.download && downloads.then(() => tool.download?.(signal));
    downloads = download ?? downloads;
    const earlier = [download, lastInLane.get(lane), ...(tool.madeFrom ?? []).map((part) => installs.get(part))];
    const install = Promise.all(earlier).then(() =>
      withLock(
        join(cacheFolder(), "locks", lane),
        () => log(`  ${tool.name} waits for another process that is setting tools up.`),
        async () => {
          progress.begin(tool, process.uptime());
          await installOne(tool, signal);
          log(`  ${progress.end(tool, process.uptime())}`);
        },
      ),
    );
    installs.set(tool, install);
    lastInLane.set(lane, install);
  }
  return [...installs.values()];
}

/** Installs those of `tools` that the cache lacks, side by side. Any number of processes may do so at once. */
export async function installTools(tools: readonly Tool[], log: Log = logToStderr): Promise<void> {
  const missing = inOrder(missingAmong(tools));
  if (missing.length === 0) return;
  checkPrerequisites(missing);
  const progress = new Progress(missing);
  const total = progress.secondsLeft(process.uptime());
  log(`Setting up tools in ${cacheFolder()}. This happens once, and takes about ${duration(total)} on two cores.`);
  if (total >= 90) log("If you interrupt it, the next run goes on from there.");

  const failure = new AbortController();
  setMaxListeners(0, failure.signal);
  const heartbeat = setInterval(() => log(`  ${progress.describe(process.uptime())}`), 45_000);
  try {
    await Promise.all(startInstalls(missing, progress, failure.signal, log));
  } catch (error) {
    failure.abort();
    throw error;
  } finally {
    clearInterval(heartbeat);
  }
}
