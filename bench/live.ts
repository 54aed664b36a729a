import { copyFileSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { planFile } from "../fleet/plan";
import { Sandbox } from "../sandbox/sandbox";
import { run, start } from "../sandbox/system/processes";
import { logToStderr } from "../sandbox/tools/cache";
import { PROJECT } from "../sandbox/workspace";
import { writeFleet } from "./fleet";
import { median, timed } from "./measure";

const PULUMI = ["pulumi", "--non-interactive"];
const PREVIEW = [...PULUMI, "preview", "--expect-no-changes"];

export interface LiveResult {
  readonly size: number;
  readonly up: number;
  readonly preview: number;
  readonly barePreview: number;
  /** Peaks during a preview, in KiB. */
  readonly memory: { readonly providers: number; readonly all: number };
  readonly stateKibibytes: number;
}

/** The resident memory of a process's descendants, and of the Kubernetes providers among them. */
async function memoryBelow(root: number | undefined): Promise<LiveResult["memory"]> {
  const lines = (await run(["ps", "-A", "-o", "pid=,ppid=,rss=,args="])).trim().split("\n");
  const processes = lines.map((line) => {
    const [pid, parent, rss = 0] = line.trim().split(/\s+/, 3).map(Number);
    return { pid, parent, rss, provider: line.includes("pulumi-resource-kubernetes") };
  });
  const below = (pid: number | undefined): typeof processes =>
    processes.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  const total = (some: typeof processes): number => some.reduce((sum, { rss }) => sum + rss, 0);
  return { providers: total(below(root).filter(({ provider }) => provider)), all: total(below(root)) };
}

/** In a preview of its own, because sampling would slow a timed one. */
async function peakMemory(env: NodeJS.ProcessEnv): Promise<LiveResult["memory"]> {
  const { child, done } = start(PREVIEW, { cwd: PROJECT, env });
  const peak = { providers: 0, all: 0 };
  while (!(await Promise.race([done, sleep(200)]))) {
    const { providers, all } = await memoryBelow(child.pid);
    Object.assign(peak, { providers: Math.max(peak.providers, providers), all: Math.max(peak.all, all) });
  }
  return peak;
}

/** A project of the same name, and so of the same state, whose program does nothing but register that state. */
async function writeBareProject(root: string, sandbox: string, env: NodeJS.ProcessEnv): Promise<string> {
  // The state names a chart in the sandbox by its path from the project. So the two lie alike under `root`.
  const folder = join(root, PROJECT);
  for (const each of [folder, dirname(join(root, sandbox))]) mkdirSync(each, { recursive: true });
  symlinkSync(sandbox, join(root, sandbox));
  const runtime = { name: "nodejs", options: { typescript: false } };
  writeFileSync(join(folder, "Pulumi.yaml"), stringify({ name: "flotilla", runtime, main: "index.js" }));
  copyFileSync(join(__dirname, "bare-program.js"), join(folder, "index.js"));
  copyFileSync(join(PROJECT, "package.json"), join(folder, "package.json"));
  symlinkSync(join(PROJECT, "node_modules"), join(folder, "node_modules"));
  const state = await run([...PULUMI, "stack", "export", "--show-secrets"], { cwd: PROJECT, env });
  writeFileSync(join(folder, "state.json"), state, { mode: 0o600 });
  return folder;
}

export async function measureLive(folder: string, size: number, runs: number): Promise<LiveResult> {
  const name = `live-${size}`;
  const file = writeFleet(folder, name, size);
  const sandbox = new Sandbox(join(folder, name), name, logToStderr);
  try {
    await sandbox.provide(file, await planFile(file));
    const { env, stateFile } = sandbox.workspace;
    logToStderr(`pulumi up on ${size} clusters, then previews.`);
    const up = await timed(() => run([...PULUMI, "up", "--yes", "--skip-preview"], { cwd: PROJECT, env }));
    const bare = await writeBareProject(join(folder, `bare-${size}`), sandbox.folder, env);
    const memory = await peakMemory(env);
    const [ours, floor]: [number[], number[]] = [[], []];
    // In turns, so that both meet the same load.
    for (let count = 0; count < runs; count++) {
      ours.push(await timed(() => run(PREVIEW, { cwd: PROJECT, env })));
      floor.push(await timed(() => run(PREVIEW, { cwd: bare, env })));
    }
    const stateKibibytes = statSync(stateFile).size / 1024;
    return { size, up, preview: median(ours), barePreview: median(floor), memory, stateKibibytes };
  } finally {
    await sandbox.clusters.remove();
  }
}
