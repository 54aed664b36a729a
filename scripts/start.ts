import { describePlan } from "../cli/check/text";
import { planFile } from "../fleet/plan";
import { readProject } from "../fleet/stack/project";
import { nextSteps, up } from "../sandbox/commands";
import { submitFirstJob } from "../sandbox/first-job";
import { runVisibly } from "../sandbox/system/processes";
import { PROJECT } from "../sandbox/workspace";
import { describePlacement } from "./placement";

/** Pulumi prints several lines for a step while it runs, and repeats any error at the end. One line a step is enough. */
const UNFINISHED = /^@ |^ [ +~-]{3}\S+ \S+ (creating|updating|deleting|replacing)\b/;

/** `npm start`: deploys the dev stack onto its sandbox. Until the end, Ctrl-C takes down all that it started. */
export async function main(args: readonly string[]): Promise<number> {
  if (args.length > 0) {
    console.error("npm start takes no arguments. For another stack, run: npx flotilla sandbox up --stack NAME");
    return 2;
  }
  const file = readProject(PROJECT).stackFile("dev");
  const plan = await planFile(file);
  const heading = "Pulumi.dev.yaml describes this fleet. Each workload stands beside the nodes that it will run on.";
  console.log([heading, ...describePlan(plan), "Next, it is deployed onto local clusters."].join("\n\n"));
  const sandbox = await up(file, plan);

  console.log("\nRunning `pulumi up`, which takes a minute or two.");
  const pulumiUp = ["pulumi", "up", "--yes", "--skip-preview", "--non-interactive", "--suppress-outputs"];
  const code = await runVisibly(pulumiUp, { cwd: PROJECT, env: sandbox.workspace.env, hide: UNFINISHED });

  if (code === 0) {
    const clusters = plan.stack.clusters.map(({ name }) => sandbox.cluster(name));
    console.log(`Pods by cluster and node (the nodes are simulated):\n\n${await describePlacement(clusters)}`);
    console.log(`\n${await submitFirstJob(sandbox, plan.stack)}`);
  }
  await sandbox.release();
  console.log(`\n${nextSteps(sandbox)}`);
  return code === 0 ? 0 : 1;
}
