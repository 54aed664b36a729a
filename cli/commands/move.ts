import type { Command } from "commander";
import { groupBy } from "../../components/common";
import { pulumiStackOf } from "../../fleet/groups";
import { readHoldings } from "../../fleet/states";
import { livePlanOf, withAmbientStack } from "../live-stack";
import { clusterNamed, type StackOptions, withStackOptions } from "../stack-option";
import { Backend } from "../stacks/backend";
import { carryOut } from "../stacks/move";

async function move(names: readonly string[], options: StackOptions): Promise<void> {
  const plan = await livePlanOf(options);
  const { stack } = plan;
  const clusters = names.length > 0 ? names.map((name) => clusterNamed(stack, name)) : stack.clusters;
  const backend = new Backend(stack, options);
  const holdings = await readHoldings(backend, stack, await backend.list(stack.name));
  const misplaced = holdings.flatMap(({ stack: from, id }) => {
    const cluster = clusters.find((each) => each.id === id);
    return cluster && pulumiStackOf(stack.name, cluster) !== from ? [{ cluster, from }] : [];
  });
  if (misplaced.length === 0)
    console.log(`Nothing to move: no other stack than its own holds ${names.join(", ") || "any cluster"}.`);
  for (const alike of groupBy(misplaced, ({ cluster, from }) => `${from} ${cluster.group}`).values()) {
    const [{ cluster, from }] = alike;
    const parts = { from: { group: from.slice(stack.name.length + 1) || undefined }, to: { group: cluster.group } };
    await carryOut(plan, backend, { ...parts, clusters: alike.map((each) => each.cluster) }, console.log);
  }
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("move"))
    .description("move a deployed cluster's state into the stack that its group now names")
    .argument("[clusters...]", "their names")
    .option("--all", "every cluster that is in the wrong stack")
    .action((names: string[], options: StackOptions & { all?: boolean }, command: Command) => {
      if (names.length > 0 === Boolean(options.all)) command.error("error: name a cluster, or pass --all");
      return move(names, withAmbientStack(options, command));
    });
}
