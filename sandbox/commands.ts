import { basename, join, relative, resolve } from "node:path";
import { UserError } from "../components/common";
import { shellWord } from "../fleet/live/requirements";
import type { Plan } from "../fleet/plan";
import { toolsFor } from "./cluster/local-cluster";
import { LocalClusters } from "./clusters";
import { SandboxFolder } from "./folder";
import { clusterSpecsOf, Sandbox } from "./sandbox";
import { checkPrerequisites, logToStderr as log } from "./tools/cache";
import { environmentOf } from "./workspace";

/** The sandboxes, running or not, that were made from `stackFile`; all of them without it. */
function sandboxesOf(home: SandboxFolder, stackFile?: string): LocalClusters[] {
  return home
    .list()
    .map((folder) => new LocalClusters(folder, log))
    .filter(({ folder }) => !stackFile || environmentOf(folder)?.stackFile === resolve(stackFile));
}

/** A stack file may have any name. Returns one that is valid for a Pulumi stack and safe as a folder to delete. */
export function sandboxNameOf(stackName: string): string {
  return stackName.replace(/^[.-]|[^\w.-]/g, "_").slice(0, 100) || "_";
}

/** Brings a stack's sandbox up, or up to date. What it starts ends with this process until `release` is called. */
export async function up(stackFile: string, plan: Plan, jobSeconds?: number): Promise<Sandbox> {
  // First of all, since choosing Pulumi may take a download.
  checkPrerequisites(clusterSpecsOf(plan).flatMap(toolsFor));
  const home = new SandboxFolder();
  const name = sandboxNameOf(plan.stack.name);
  const sandbox = new Sandbox(join(home.path, name), name, log, home.project);
  await home.exclusively(async () => {
    // After a reboot or an interrupted start, Pulumi's state would describe objects that are gone.
    if (!sandbox.clusters.isRunning) await sandbox.clusters.remove();
    await sandbox.provide(stackFile, plan, { jobSeconds });
  });
  return sandbox;
}

/** Stops and deletes a stack's sandbox, or all of them. */
export async function down(stackFile?: string): Promise<void> {
  const home = new SandboxFolder();
  const sandboxes = sandboxesOf(home, stackFile);
  if (sandboxes.length === 0) log("No sandbox is running.");
  for (const sandbox of sandboxes) {
    await home.exclusively(() => sandbox.remove());
    log(`Stopped and deleted the sandbox of ${basename(sandbox.folder)}.`);
  }
}

/** Shell commands that point `pulumi` and `kubectl` at a stack's sandbox; without a stack, at dev's or the only one. */
export function exportsFor(stackFile?: string): string {
  const running = sandboxesOf(new SandboxFolder(), stackFile).filter((sandbox) => sandbox.isRunning);
  const chosen = running.length > 1 ? running.find(({ folder }) => basename(folder) === "dev") : running[0];
  if (running.length > 1 && !chosen) {
    const names = running.map(({ folder }) => basename(folder)).join(", ");
    throw new UserError(`Several sandboxes are running: ${names}. Choose one with --stack or --file.`);
  }
  const environment = chosen && environmentOf(chosen.folder);
  if (!environment) {
    const option = stackFile ? ` --file ${shellWord(relative(".", stackFile))}` : "";
    throw new UserError(`No sandbox is running. Start one with: npx flotilla sandbox up${option}`);
  }
  const lines = Object.entries(environment.variables).map(([name, value]) =>
    value === null ? `unset ${name}` : `export ${name}=${shellWord(value)}`,
  );
  return [...lines, `export PATH=${shellWord(environment.bin)}:"$PATH"`].join("\n");
}

/** What the user can do next. `option` selects the stack as the user did. */
export function nextSteps(sandbox: Sandbox, option = ""): string {
  const context = sandbox.clusters.all.at(-1)?.spec.context ?? "";
  return [
    "The sandbox stays up. To use plain pulumi and kubectl on it, in this shell:",
    `  eval "$(npx flotilla sandbox env${option})"`,
    "  pulumi up",
    "  pulumi stack output",
    `  kubectl --context ${shellWord(context)} get pods --all-namespaces -o wide`,
    "To stop it and delete its state:",
    `  npx flotilla sandbox down${option}`,
  ].join("\n");
}
