/** A fleet in many stacks. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Backend } from "../cli/stacks/backend";
import { digester } from "../cli/stacks/inputs";
import { sectionsOf } from "../fleet/groups";
import { planFile } from "../fleet/plan";
import { Sandbox } from "../sandbox/sandbox";
import { run } from "../sandbox/system/processes";
import { logToStderr } from "../sandbox/tools/cache";
import { PROJECT } from "../sandbox/workspace";
import { timed } from "./measure";
import { type Cost, costOf, flotilla, repeated } from "./offline";
import { type Stores, writeStores } from "./stores";

const THOUSAND: Stores = { sites: 1000, groupSize: 10, profiles: "agents" };
const LIVE = { few: 4, many: 16, groupSize: 4 };

export interface GroupsResult {
  /** Of the program in one group of 10: in a fleet of 20, and in one of 1,000. */
  readonly start: readonly [Cost, Cost];
  readonly check: Cost;
  readonly review: Cost;
  /** The stacks that run after one site of 1,000 has changed. */
  readonly stacksRun: readonly string[];
}

async function digestsOf(file: string): Promise<Map<string, string>> {
  const plan = await planFile(file);
  const digestOf = await digester(plan, new Backend(plan.stack, { stack: "", file }));
  return new Map(sectionsOf(plan.stack).map((section) => [section.name, digestOf(section)]));
}

export async function measureGroups(folder: string, runs: number): Promise<GroupsResult> {
  logToStderr("Offline commands on 1,000 sites in groups.");
  const [small, base, changed] = [{ sites: 20 }, {}, { city: "faro" }].map((change, index) => {
    mkdirSync(join(folder, `stores-${index}`));
    return writeStores(join(folder, `stores-${index}`), "stores", { ...THOUSAND, ...change });
  }) as [string, string, string];
  const script = ["--require", join(PROJECT, "bin", "load-typescript.js"), join(__dirname, "start.ts")];
  const startIn = (file: string): Promise<Cost> => repeated(runs, () => costOf([...script, file, "region-1"]));
  const start = [await startIn(small), await startIn(base)] as const;
  const [check, review] = [
    await flotilla(["check", "--file", base]),
    await flotilla(["review", "--file", changed, "--base", base]),
  ];
  const [before, after] = [await digestsOf(base), await digestsOf(changed)];
  return { start, check, review, stacksRun: [...after.keys()].filter((name) => after.get(name) !== before.get(name)) };
}

/** Seconds for a first `flotilla up` of 4 sites and then of 16, with all 17 clusters running both times. */
export async function measureLiveGroups(folder: string): Promise<readonly [few: number, many: number]> {
  const name = "live-stores";
  const sandbox = new Sandbox(join(folder, name), name, logToStderr);
  const provide = async (sites: number): Promise<string[]> => {
    const file = writeStores(folder, name, { sites, groupSize: LIVE.groupSize });
    const plan = await planFile(file);
    await sandbox.provide(file, plan);
    return sectionsOf(plan.stack).map((section) => section.name);
  };
  const options = (): Parameters<typeof run>[1] => ({ cwd: PROJECT, env: sandbox.workspace.env });
  const up = (): Promise<number> =>
    timed(() => run([process.execPath, join(PROJECT, "bin", "flotilla.js"), "up"], options()));
  try {
    // A few at a time, or two cores would not start them within the sandbox's time limits.
    for (let sites = LIVE.few; sites <= LIVE.many; sites += LIVE.few) await provide(sites);
    const stacks = await provide(LIVE.few);
    logToStderr(`flotilla up on ${LIVE.few} sites, then on ${LIVE.many}.`);
    const few = await up();
    for (const stack of stacks.toReversed())
      await run(["pulumi", "destroy", "--yes", "--skip-preview", "--non-interactive", "--stack", stack], options());
    await provide(LIVE.many);
    return [few, await up()];
  } finally {
    await sandbox.clusters.remove();
  }
}
