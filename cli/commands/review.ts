import { type Command, InvalidArgumentError, Option } from "commander";
import { suggest } from "../../components/common";
import { chartOpener, chartsOption } from "../charts/option";
import { withAmbientStack } from "../live-stack";
import { compareLiveFleet } from "../review/compare/live-fleet";
import { compareOffline } from "../review/compare/offline";
import { GATES, type Gate, gateFailure, isGate } from "../review/gates";
import { DEFAULT_MAX_BYTES, LEAST_MAX_BYTES, toMarkdown } from "../review/markdown";
import { buildReport, type Report } from "../review/report";
import { excludeOption, type StackOptions, stackFileOf, withStackOptions } from "../stack-option";

interface ReviewOptions extends StackOptions {
  readonly base?: string;
  readonly live?: boolean;
  readonly refresh?: boolean;
  readonly exclude?: readonly string[];
  readonly json?: boolean;
  readonly failOn?: readonly Gate[];
  readonly maxBytes: number;
}

function parseGates(text: string, earlier: readonly Gate[] = []): Gate[] {
  const gates = text.split(",").map((part) => {
    const name = part.trim();
    if (isGate(name)) return name;
    throw new InvalidArgumentError(suggest(name, Object.keys(GATES)));
  });
  return [...earlier, ...gates];
}

function parseMaxBytes(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= LEAST_MAX_BYTES) return Number(text);
  throw new InvalidArgumentError(`Give a whole number of at least ${LEAST_MAX_BYTES}.`);
}

function checkUsage({ base, live, refresh, exclude, failOn }: ReviewOptions, command: Command): void {
  if (!base && !live) command.error("error: give --base <ref-or-file>, or --live");
  if (refresh && !live) command.error("error: --refresh reads the clusters, so it needs --live");
  if (exclude && !live) command.error("error: --exclude keeps a run away from a cluster, so it needs --live");
  if (failOn?.includes("drift") && !refresh) command.error("error: --fail-on drift needs --live --refresh");
}

async function review(options: ReviewOptions, command: Command): Promise<Report> {
  if (options.base) return buildReport(await compareOffline(stackFileOf(options), options.base, chartOpener(options)));
  const { stack, refresh = false, exclude = [] } = withAmbientStack(options, command);
  return buildReport(await compareLiveFleet(stack, refresh, exclude));
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("review"))
    .description("print what a change will do, as Markdown for a pull request")
    .option("-b, --base <ref-or-file>", "compare offline with a git ref, a stack file or a recording (.json)")
    .addOption(new Option("--live", "compare with what is deployed, by pulumi preview").conflicts(["base", "file"]))
    .addOption(chartsOption().conflicts("live"))
    .option("--refresh", "with --live, read the clusters first and report drift")
    .addOption(excludeOption())
    .option("--json", "print the whole report as JSON")
    .option("--fail-on <list>", `exit 1 on any of: ${Object.keys(GATES).join(",")}`, parseGates)
    .addOption(
      new Option("--max-bytes <number>", "leave out detail to fit this size")
        .argParser(parseMaxBytes)
        .default(DEFAULT_MAX_BYTES)
        .conflicts("json"),
    )
    .action(async (options: ReviewOptions, command: Command) => {
      checkUsage(options, command);
      const report = await review(options, command);
      console.log(options.json ? JSON.stringify(report, null, 2) : toMarkdown(report, options.maxBytes));
      const failures = [...report.errors, gateFailure(report, options.failOn ?? []) ?? []].flat();
      for (const failure of failures) console.error(failure);
      if (failures.length > 0) process.exitCode = 1;
    });
}
