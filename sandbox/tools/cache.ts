import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { UserError } from "../../components/common";
import { withLock } from "../system/lock";

export type Log = (line: string) => void;
export const logToStderr: Log = (line) => console.error(line);

const HOW_TO_INSTALL = {
  micromamba: "Install it as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html shows.",
  go: "Install Go 1.26 or later from https://go.dev/dl/.",
  flock: "Install your distribution's util-linux package.",
};

/** Something that is installed once into the user's cache, and shared by every clone. */
export interface Tool {
  readonly name: string;
  /** Everything that affects the result: versions, flags, sources. A change gives the tool a new folder. */
  readonly inputs: readonly string[];
  /** How long it takes on two cores, with nothing cached. */
  readonly seconds: number;
  readonly prerequisite?: keyof typeof HOW_TO_INSTALL;
  /** Installed before this one, and only if this one is missing. */
  readonly madeFrom?: readonly Tool[];
  /** Tools of one lane are installed in turn, because each reuses what the one before has compiled. */
  readonly lane?: string;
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

export function allOnPath(program: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(folder, program)).filter((file) => existsSync(file));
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

function checkPrerequisites(tools: readonly Tool[]): void {
  if (process.platform !== "linux") throw new UserError("The sandbox needs Linux. Run it in WSL or a virtual machine.");
  const needed = new Set(["flock" as const, ...tools.flatMap((tool) => tool.prerequisite ?? [])]);
  const lines = [...needed]
    .filter((program) => allOnPath(program).length === 0)
    .map((program) => `${program} is needed, and is not on PATH. ${HOW_TO_INSTALL[program]}`);
  if (lines.length > 0) throw new UserError(lines.join("\n"));
}

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function announce(tools: readonly Tool[], log: Log): void {
  const total = tools.reduce((sum, tool) => sum + tool.seconds, 0);
  log(`Setting up tools in ${cacheFolder()}. This happens once, and takes up to ${duration(total)} on two cores.`);
  if (total >= 90) log("If you interrupt it, the next run goes on from there.");
  for (const tool of tools) log(`  ${tool.name}: about ${duration(tool.seconds)}`);
}

async function installOne(tool: Tool, signal: AbortSignal, log: Log): Promise<void> {
  const began = Date.now();
  const elapsed = (): string => duration((Date.now() - began) / 1000);
  const heartbeat = setInterval(() => log(`  ${tool.name}: still installing after ${elapsed()}`), 60_000);
  try {
    rmSync(folderOf(tool), { recursive: true, force: true });
    await tool.install(folderOf(tool), signal);
    writeFileSync(markerOf(tool), "");
    log(`  ${tool.name}: ready after ${elapsed()}`);
  } finally {
    clearInterval(heartbeat);
  }
}

/** Installs those of `tools` that the cache lacks, side by side. Any number of processes may do so at once. */
export async function installTools(tools: readonly Tool[], log: Log = logToStderr): Promise<void> {
  const missing = missingAmong(tools);
  if (missing.length === 0) return;
  checkPrerequisites(missing);
  announce(missing, log);

  const failure = new AbortController();
  setMaxListeners(0, failure.signal);
  const installs = new Map<Tool, Promise<void>>();
  const lastInLane = new Map<string, Promise<void>>();
  for (const tool of missing) {
    const lane = tool.lane ?? tool.name;
    const earlier = [lastInLane.get(lane), ...(tool.madeFrom ?? []).map((part) => installs.get(part))];
    const install = Promise.all(earlier).then(() =>
      withLock(
        join(cacheFolder(), "locks", lane),
        () => log(`  ${tool.name}: waiting for another process that is setting it up`),
        async () => (isInstalled(tool) ? undefined : installOne(tool, failure.signal, log)),
      ),
    );
    installs.set(tool, install);
    lastInLane.set(lane, install);
  }
  try {
    await Promise.all(installs.values());
  } catch (error) {
    failure.abort();
    throw error;
  }
}
