import type { Command } from "commander";
import { count } from "../../components/common";
import { type Link, linksOf } from "../../fleet/features/kilo/links";
import { mermaid } from "../../fleet/features/kilo/mermaid";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { type Placement, placements } from "../../fleet/recording/placement";
import { describeObject, isObject } from "../../fleet/recording/recording";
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

/** Two rows for each link: each end's endpoint, and the ranges that the other end routes to it. */
function describeLinks({ stack }: Plan, links: readonly Link[]): string[] {
  const names = new Map(stack.clusters.map(({ id, name }) => [id, name]));
  const end = (id: string, endpoint: string | undefined, ranges: readonly string[]): string[] => [
    names.get(id) ?? id,
    endpoint ?? "behind NAT",
    ranges.join(", "),
  ];
  const rows = links.flatMap((link) => {
    const ends = [end(link.from, link.fromEndpoint, link.fromRanges), end(link.to, link.toEndpoint, link.toRanges)];
    const [first = [], second = []] = link.to === stack.hub?.id ? ends.toReversed() : ends;
    return [
      [`${first[0]} <-> ${second[0]}`, ...first],
      ["", ...second],
    ];
  });
  return links.length > 0 ? [`Links\n${table(rows, "  ")}`] : [];
}

function graph({ stack, recording }: Plan): string {
  const links = linksOf(recording);
  const advertised = new Map(
    links.flatMap(({ from, to, fromRanges, toRanges }) => [[from, fromRanges] as const, [to, toRanges] as const]),
  );
  const clusters = stack.clusters.map(({ id, name, role, kilo }) => ({
    id,
    hub: role === "hub",
    lines: [name, ...(kilo?.gateway ? [kilo.gateway.endpoint ?? "behind NAT"] : []), ...(advertised.get(id) ?? [])],
  }));
  return mermaid({ clusters, links });
}

export function addCheckCommand(program: Command): void {
  withStackOptions(program.command("check"))
    .description("list every problem, then which workload lands on which declared node, and the mesh's links")
    .option("--graph", "print the fleet as a Mermaid diagram instead")
    .action(async (options: StackOptions & { readonly graph?: boolean }) => {
      const plan = await planOf(options);
      if (options.graph) return console.log(graph(plan));
      const { stack, recording, warnings } = plan;
      const totals = [
        count(stack.clusters.length, "cluster"),
        count(recording.resources.filter(isObject).length, "object"),
        count(warnings.length, "warning"),
      ];
      const sections = stack.clusters.map((cluster) => describeCluster(plan, cluster));
      const links = describeLinks(plan, linksOf(recording));
      console.log([...sections, ...links, `Stack ${stack.name} passes: ${totals.join(", ")}.`].join("\n\n"));
    });
}
