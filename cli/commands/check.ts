import type { Command } from "commander";
import { count } from "../../components/common";
import type { Plan } from "../../fleet/plan";
import { type Placement, placements } from "../../fleet/recording/placement";
import { describeObject, isObject } from "../../fleet/recording/recording";
import type { Cluster } from "../../fleet/stack/stack";
import { planOf, type StackOptions, withStackOptions } from "../stack-option";
import { table } from "../table";

function describeHosts({ workload, hosts }: Placement): string {
  const names = hosts.map(({ name, pool }) => (pool ? `pool ${name}` : name)).join(", ");
  if (hosts.length === 0) return "no declared node";
  return workload.inputs.kind === "DaemonSet" || hosts.length === 1 ? names : `any of ${names}`;
}

function describeCluster(plan: Plan, cluster: Cluster): string {
  const rows = placements(cluster, plan.objectsOf(cluster)).map((each) => [
    describeObject(each.workload.inputs),
    describeHosts(each),
  ]);
  return `${cluster.name} (${cluster.role})\n${table(rows.length > 0 ? rows : [["no workload"]], "  ")}`;
}

export function addCheckCommand(program: Command): void {
  withStackOptions(program.command("check"))
    .description("list every problem, then which workload lands on which declared node")
    .action(async (options: StackOptions) => {
      const plan = await planOf(options);
      const { stack, recording, warnings } = plan;
      const totals = [
        count(stack.clusters.length, "cluster"),
        count(recording.resources.filter(isObject).length, "object"),
        count(warnings.length, "warning"),
      ];
      const sections = stack.clusters.map((cluster) => describeCluster(plan, cluster));
      console.log([...sections, `Stack ${stack.name} passes: ${totals.join(", ")}.`].join("\n\n"));
    });
}
