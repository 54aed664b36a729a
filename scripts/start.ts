import { join } from "node:path";
import { nextSteps, up } from "../sandbox/commands";
import { describePlacement } from "../sandbox/placement";
import { runVisibly } from "../sandbox/system/processes";
import { PROJECT } from "../sandbox/workspace";

/** `npm start`: deploys the dev stack onto its sandbox. Until the end, Ctrl-C takes down all that it started. */
export async function main(args: readonly string[]): Promise<number> {
  if (args.length > 0) {
    console.error("npm start takes no arguments. For another stack, run: npx flotilla sandbox up --stack NAME");
    return 2;
  }
  const { sandbox, plan } = await up(join(PROJECT, "Pulumi.dev.yaml"));

  console.log("\nRunning `pulumi up`, which takes about a minute.");
  const pulumiUp = ["pulumi", "up", "--yes", "--skip-preview", "--non-interactive", "--suppress-progress"];
  const code = await runVisibly(pulumiUp, { cwd: PROJECT, env: sandbox.workspace.env });

  if (code === 0) {
    const clusters = plan.stack.clusters.map(({ name }) => sandbox.cluster(name));
    console.log(`Pods by cluster and node (the nodes are simulated):\n\n${await describePlacement(clusters)}`);
  }
  await sandbox.release();
  console.log(`\n${nextSteps(sandbox)}`);
  return code === 0 ? 0 : 1;
}
