import { type Command, Option } from "commander";
import { count, ProblemsError } from "../../components/common";
import { type Link, linksOf } from "../../fleet/features/kilo/links";
import { mermaid } from "../../fleet/features/kilo/mermaid";
import type { Cluster } from "../../fleet/model";
import { type Plan, planFile } from "../../fleet/plan";
import { type Placement, placements } from "../../fleet/recording/placement";
import { describeObject, isObject } from "../../fleet/recording/recording";
import { isRelease } from "../../fleet/recording/releases";
import { stackNameOf } from "../../fleet/stack/sources";
import { chartOpener, chartsOption, unseenNotes, withContents } from "../charts/option";
import { checkJson } from "../check/json";
import { planOf, type StackOptions, stackFileOf, withStackOptions } from "../stack-option";
import { table } from "../table";

function describeHosts({ workload, hosts, maybe }: Placement): string {
  const namesOf = (some: Placement["hosts"]): string =>
    some.map(({ name, pool }) => (pool ? `pool ${name}` : name)).join(", ");
  const sure = workload.inputs.kind === "DaemonSet" || hosts.length < 2 ? namesOf(hosts) : `any of ${namesOf(hosts)}`;
  const open = maybe.length > 0 ? `if they have the hardware: ${namesOf(maybe)}` : "";
  return [sure, open].filter(Boolean).join("; ") || "no declared node";
}

function describeCluster(plan: Plan, cluster: Cluster): string {
  const rows = placements(cluster, withContents(plan, cluster)).map((each) => [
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

interface CheckOptions extends StackOptions {
  readonly graph?: boolean;
  readonly json?: boolean;
  readonly strict?: boolean;
}

function passes({ warnings }: Plan, { strict }: CheckOptions): boolean {
  return !strict || warnings.length === 0;
}

function summary(plan: Plan, options: CheckOptions): string {
  const { stack, recording, warnings, accepted } = plan;
  const charts = recording.resources.filter(isRelease).length;
  const totals = [
    count(stack.clusters.length, "cluster"),
    count(recording.resources.filter(isObject).length, "object"),
    ...(charts > 0 ? [count(charts, "chart")] : []),
    `${count(warnings.length, "warning")}${accepted.length > 0 ? ` (and ${accepted.length} accepted)` : ""}`,
  ];
  const verdict = `Stack ${stack.name} ${passes(plan, options) ? "passes" : "fails --strict"}: ${totals.join(", ")}.`;
  const hint = "Mend each warning, or put its code in flotilla:accept.";
  const sections = stack.clusters.map((cluster) => describeCluster(plan, cluster));
  const links = describeLinks(plan, linksOf(recording));
  return [...sections, ...links, ...unseenNotes(plan), warnings.length > 0 ? `${hint}\n${verdict}` : verdict].join(
    "\n\n",
  );
}

/** Each of these two prints its report, and says whether the stack passes. */
async function reportAsText(options: CheckOptions): Promise<boolean> {
  const plan = await planOf(options);
  console.log(options.graph ? graph(plan) : summary(plan, options));
  return passes(plan, options);
}

async function reportAsJson(options: CheckOptions): Promise<boolean> {
  try {
    const plan = await planFile(stackFileOf(options), undefined, chartOpener(options)?.lookInside);
    console.log(checkJson(plan.stack.name, passes(plan, options), plan.placed(plan.warnings), plan));
    return passes(plan, options);
  } catch (cause) {
    if (!(cause instanceof ProblemsError)) throw cause;
    console.log(checkJson(options.file ? stackNameOf(options.file) : options.stack, false, cause.problems));
    return false;
  }
}

export function addCheckCommand(program: Command): void {
  withStackOptions(program.command("check"))
    .description("list every problem, then which workload lands on which declared node, and the mesh's links")
    .addOption(chartsOption())
    .option("--strict", "fail on a warning too, unless flotilla:accept has its code")
    .addOption(new Option("--json", "print the result as JSON, problems included").conflicts("graph"))
    .option("--graph", "print the fleet as a Mermaid diagram instead")
    .action(async (options: CheckOptions) => {
      if (!(await (options.json ? reportAsJson : reportAsText)(options))) process.exitCode = 1;
    });
}
