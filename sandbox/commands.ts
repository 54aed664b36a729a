import { existsSync, readdirSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { UserError } from "../components/common";
import { shellWord } from "../fleet/live/requirements";
import { type Plan, planFile } from "../fleet/plan";
import { LocalClusters } from "./clusters";
import { Sandbox } from "./sandbox";
import { withLock } from "./system/lock";
import { logToStderr as log } from "./tools/cache";
import { environmentOf, PROJECT } from "./workspace";

/** Git-ignored. It holds a folder for each stack's sandbox. */
const SANDBOXES = join(PROJECT, ".sandbox");

function exclusively<T>(work: () => Promise<T>): Promise<T> {
  return withLock(join(SANDBOXES, ".lock"), () => log("Waiting for another `flotilla sandbox` command to end."), work);
}

/** The sandboxes, running or not, that were made from `stackFile`; all of them without it. */
function sandboxesOf(stackFile?: string): LocalClusters[] {
  const entries = existsSync(SANDBOXES) ? readdirSync(SANDBOXES, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isDirectory())
    .map((entry) => new LocalClusters(join(SANDBOXES, entry.name), log))
    .filter(({ folder }) => !stackFile || environmentOf(folder)?.stackFile === resolve(stackFile));
}

/** A stack file may have any name. Returns one that is valid for a Pulumi stack and safe as a folder to delete. */
export function sandboxNameOf(stackName: string): string {
  return stackName.replace(/^[.-]|[^\w.-]/g, "_").slice(0, 100) || "_";
}

/** Brings a stack's sandbox up, or up to date. What it starts ends with this process until `release` is called. */
export async function up(stackFile: string): Promise<{ sandbox: Sandbox; plan: Plan }> {
  const plan = await planFile(stackFile);
  const name = sandboxNameOf(plan.stack.name);
  const sandbox = new Sandbox(join(SANDBOXES, name), name, log);
  await exclusively(async () => {
    // After a reboot or an interrupted start, Pulumi's state would describe objects that are gone.
    if (!sandbox.clusters.isRunning) await sandbox.clusters.remove();
    await sandbox.provide(stackFile, plan);
  });
  return { sandbox, plan };
}

/** Stops and deletes a stack's sandbox, or all of them. */
export async function down(stackFile?: string): Promise<void> {
  const sandboxes = sandboxesOf(stackFile);
  if (sandboxes.length === 0) log("No sandbox is running.");
  for (const sandbox of sandboxes) {
    await exclusively(() => sandbox.remove());
    log(`Stopped and deleted the sandbox of ${basename(sandbox.folder)}.`);
  }
}

/** Shell commands that point `pulumi` and `kubectl` at a stack's sandbox; without a stack, at dev's or the only one. */
export function exportsFor(stackFile?: string): string {
  const running = sandboxesOf(stackFile).filter((sandbox) => sandbox.isRunning);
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
