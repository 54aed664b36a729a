import { type Command, Option } from "commander";
import { count, type Problem, ProblemsError } from "../../components/common";
import { mermaid } from "../../fleet/features/kilo/mermaid";
import { sectionsOf } from "../../fleet/groups";
import type { Cluster } from "../../fleet/model";
import { type Plan, planFile } from "../../fleet/plan";
import { isObject } from "../../fleet/recording/recording";
import { isRelease } from "../../fleet/recording/releases";
import { stackNameOf } from "../../fleet/stack/sources";
import { chartOpener, chartsOption, unseenNotes } from "../charts/option";
import { checkJson, linksAmong } from "../check/json";
import { describePlan } from "../check/text";
import { concerning, type Selection, selected, withSelection } from "../selection";
import { planOf, type StackOptions, stackFileOf, withStackOptions } from "../stack-option";

function graph(plan: Plan, shown: readonly Cluster[]): string {
  const links = linksAmong(plan, shown);
  const ids = new Set([...shown.map(({ id }) => id), ...links.flatMap(({ from, to }) => [from, to])]);
  const advertised = new Map(
    links.flatMap(({ from, to, fromRanges, toRanges }) => [[from, fromRanges] as const, [to, toRanges] as const]),
  );
  const clusters = plan.stack.clusters
    .filter(({ id }) => ids.has(id))
    .map(({ id, name, role, kilo }) => ({
      id,
      hub: role === "hub",
      lines: [name, ...(kilo?.gateway ? [kilo.gateway.endpoint ?? "behind NAT"] : []), ...(advertised.get(id) ?? [])],
    }));
  return mermaid({ clusters, links });
}

interface CheckOptions extends StackOptions, Selection {
  readonly graph?: boolean;
  readonly json?: boolean;
  readonly strict?: boolean;
}

function warningsOf({ stack, warnings }: Plan, options: CheckOptions): Problem[] {
  return concerning(stack, options, warnings);
}

function passes(plan: Plan, options: CheckOptions): boolean {
  return !options.strict || warningsOf(plan, options).length === 0;
}

function summary(plan: Plan, options: CheckOptions): string {
  const { stack, recording, accepted } = plan;
  const [warnings, clusters, stacks] = [warningsOf(plan, options), selected(stack, options), sectionsOf(stack).length];
  const charts = recording.resources.filter(isRelease).length;
  const totals = [
    count(stack.clusters.length, "cluster") + (stacks > 1 ? ` in ${stacks} Pulumi stacks` : ""),
    count(recording.resources.filter(isObject).length, "object"),
    ...(charts > 0 ? [count(charts, "chart")] : []),
    `${count(warnings.length, "warning")}${accepted.length > 0 ? ` (and ${accepted.length} accepted)` : ""}`,
  ];
  const verdict = `Stack ${stack.name} ${passes(plan, options) ? "passes" : "fails --strict"}: ${totals.join(", ")}.`;
  const hint = "Mend each warning, or put its code in flotilla:accept.";
  const ending = warnings.length > 0 ? `${hint}\n${verdict}` : verdict;
  return [...describePlan(plan, clusters), ...unseenNotes(plan), ending].join("\n\n");
}

/** Each of these two prints its report, and says whether the stack passes. */
async function reportAsText(options: CheckOptions): Promise<boolean> {
  const plan = await planOf(options, (checked) => warningsOf(checked, options));
  console.log(options.graph ? graph(plan, selected(plan.stack, options)) : summary(plan, options));
  return passes(plan, options);
}

async function reportAsJson(options: CheckOptions): Promise<boolean> {
  try {
    const plan = await planFile(stackFileOf(options), undefined, chartOpener(options)?.lookInside);
    console.log(
      checkJson(
        plan.stack.name,
        passes(plan, options),
        plan.placed(warningsOf(plan, options)),
        plan,
        selected(plan.stack, options),
      ),
    );
    return passes(plan, options);
  } catch (cause) {
    if (!(cause instanceof ProblemsError)) throw cause;
    console.log(checkJson(options.file ? stackNameOf(options.file) : options.stack, false, cause.problems));
    return false;
  }
}

export function addCommands(program: Command): void {
  withSelection(withStackOptions(program.command("check")))
    .description("list every problem, then which workload lands on which declared node, and the mesh's links")
    .addOption(chartsOption())
    .option("--strict", "fail on a warning too, unless flotilla:accept has its code")
    .addOption(new Option("--json", "print the result as JSON, problems included").conflicts("graph"))
    .option("--graph", "print the fleet as a Mermaid diagram instead")
    .action(async (options: CheckOptions) => {
      if (!(await (options.json ? reportAsJson : reportAsText)(options))) process.exitCode = 1;
    });
}
