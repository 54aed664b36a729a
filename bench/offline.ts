import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, start } from "../sandbox/system/processes";
import { logToStderr } from "../sandbox/tools/cache";
import { installCondaPrograms } from "../sandbox/tools/conda";
import { PROJECT } from "../sandbox/workspace";
import { writeFleet } from "./fleet";
import { median, timed } from "./measure";

export const COMMANDS = ["check", "render", "review"] as const;
export const HELM = "kubernetes-helm=4.2.0";

/** A change that restarts a workload on every GPU spoke. */
const CHANGE = { "flotilla:images": { overrides: { devicePlugin: { tag: "v0.19.3" } } } };

export interface Cost {
  readonly seconds: number;
  readonly kibibytes: number;
}

export interface OfflineResult extends Record<(typeof COMMANDS)[number], Cost> {
  readonly size: number;
  readonly objects: number;
  /** The folder that `render` wrote. */
  readonly rendered: string;
}

/** Of one run of Node with these arguments. */
export async function costOf(args: readonly string[]): Promise<Cost> {
  const node = [process.execPath, "--require", join(__dirname, "peak-memory.js")];
  let kibibytes = 0;
  const seconds = await timed(async () => {
    const { code, stderr } = await start([...node, ...args]).done;
    if (code !== 0) throw new Error(`node ${args.join(" ")} exited with ${code}:\n${stderr.slice(0, 2000)}`);
    kibibytes = Number(stderr.trimEnd().split("\n").at(-1));
  });
  return { seconds, kibibytes };
}

export function flotilla(args: readonly string[]): Promise<Cost> {
  return costOf([join(PROJECT, "bin", "flotilla.js"), ...args]);
}

export async function repeated(runs: number, measure: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  for (let count = 0; count < runs; count++) costs.push(await measure());
  return {
    seconds: median(costs.map(({ seconds }) => seconds)),
    kibibytes: Math.max(...costs.map(({ kibibytes }) => kibibytes)),
  };
}

function filesOf(rendered: string, cluster: string): [name: string, text: string][] {
  return readdirSync(join(rendered, cluster)).map((name) => [
    name,
    readFileSync(join(rendered, cluster, name), "utf8"),
  ]);
}

export async function measureOffline(folder: string, size: number, runs: number): Promise<OfflineResult> {
  logToStderr(`Offline commands on ${size} clusters.`);
  const base = writeFleet(folder, `base-${size}`, size);
  const changed = writeFleet(folder, `changed-${size}`, size, CHANGE);
  const rendered = join(folder, `rendered-${size}`);
  const check = await repeated(runs, () => flotilla(["check", "--file", base]));
  const render = await repeated(runs, () => {
    rmSync(rendered, { recursive: true, force: true });
    return flotilla(["render", "--file", base, "--out", rendered]);
  });
  const review = await repeated(runs, () => flotilla(["review", "--file", changed, "--base", base]));
  const texts = readdirSync(rendered).flatMap((cluster) => filesOf(rendered, cluster).map(([, text]) => text));
  const objects = texts.reduce((total, text) => total + (text.match(/^---$/gm)?.length ?? 0), 0);
  return { size, objects, rendered, check, render, review };
}

/** One `helm template` for each cluster. Each chart is that cluster's rendered objects, so Helm has no logic to run. */
export async function measureHelm(folder: string, rendered: string): Promise<number> {
  const helm = join(await installCondaPrograms([HELM], logToStderr), "helm");
  const clusters = readdirSync(rendered);
  logToStderr(`helm template on ${clusters.length} clusters.`);
  for (const cluster of clusters) {
    const chart = join(folder, "charts", cluster);
    mkdirSync(join(chart, "templates"), { recursive: true });
    writeFileSync(join(chart, "Chart.yaml"), `apiVersion: v2\nname: ${cluster}\nversion: 1.0.0\n`);
    for (const [name, text] of filesOf(rendered, cluster))
      writeFileSync(join(chart, "templates", name), text.replaceAll("{{", '{{ "{{" }}'));
  }
  const loop = 'for chart in *; do "$0" template "$chart" "./$chart" > "$chart.yaml" || exit 1; done';
  const env = { ...process.env, KUBECONFIG: join(folder, "no-kubeconfig") };
  return timed(() => run(["sh", "-c", loop, helm], { cwd: join(folder, "charts"), env }));
}
