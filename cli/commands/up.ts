import { createInterface } from "node:readline/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { count, UserError } from "../../components/common";
import { splitStackName } from "../../fleet/stack/group-files";
import { askedName, livePlanOf, prefixOf, withAmbientStack } from "../live-stack";
import { clustersCalled, excludeOption, withStackOptions } from "../stack-option";
import { Backend } from "../stacks/backend";
import { Interruption } from "../stacks/interrupt";
import { type Outcome, Runner, type RunOptions } from "../stacks/run";
import { type Job, schedule } from "../stacks/schedule";

const EXIT_FAILED = 1;
const EXIT_BEHIND = 3;

const AT_ONCE = 4;

type Verb = "preview" | "up";

interface UpOptions extends RunOptions {
  readonly exclude?: readonly string[];
  readonly yes?: boolean;
}

function parseAmount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of at least 1.");
}

async function confirm(due: readonly Job[]): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `Deploy ${due.map(({ name }) => name).join(", ")}? flotilla preview shows what changes. [y/N] `;
  const answer = await terminal.question(question).catch(() => "");
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError("Nothing was changed.");
}

/** Pulumi ends with its warnings and errors, and then with totals that the stack's line already has. */
function diagnosticsIn(output: string): string {
  return /^Diagnostics:\n(.*?)(?=^Resources:|$(?!\n))/ms.exec(output)?.[1] ?? "";
}

function report(verb: Verb, { verbose }: UpOptions, { stack, result, detail, hasChanges, output = "" }: Outcome): void {
  const isWanted = verbose || (verb === "preview" && hasChanges);
  const shown = isWanted ? output : diagnosticsIn(output) || (result === "failed" ? output : "");
  console.log([`${stack}: ${detail}`, shown.trimEnd().replace(/^/gm, "  ").trimEnd()].filter(Boolean).join("\n"));
}

function summary(fleet: string, outcomes: readonly Outcome[], behind: readonly string[]): string {
  const words = { done: "done", skipped: "skipped", failed: "failed", "not-run": "not run" };
  const parts = Object.entries(words).flatMap(([wanted, word]) => {
    const own = outcomes.filter(({ result }) => result === wanted).map(({ stack }) => stack);
    return own.length > 0 ? `${own.length} ${word}${wanted === "failed" ? ` (${own.join(", ")})` : ""}` : [];
  });
  return [
    `Fleet ${fleet}, ${count(outcomes.length, "stack")}${parts.length > 0 ? ": " : ""}${parts.join(", ")}.`,
    ...(behind.length > 0
      ? [`Behind: ${behind.join(", ")}. To catch up, run: flotilla up --behind --stack ${fleet}`]
      : []),
  ].join("\n");
}

async function runFleet(verb: Verb, given: UpOptions): Promise<void> {
  const plan = await livePlanOf(given);
  const { name } = plan.stack;
  // A group's name as --stack must not deploy the whole fleet.
  const isGroup = splitStackName(askedName(given))?.fleet === name;
  const options = isGroup ? { ...given, only: [askedName(given)] } : given;
  const backend = new Backend(plan.stack, options);
  const excluded = clustersCalled(plan.stack, options.exclude);
  const batches = await schedule(plan, backend, options);
  const due = batches.flat().filter(({ skip }) => !skip);
  if (verb === "up" && due.length > 0 && process.stdin.isTTY && !options.yes) await confirm(due);
  // Beforehand, since a group's run reads the fleet's own stack.
  for (const job of due.filter(({ exists }) => !exists)) await backend.create(job);

  const runner = new Runner(verb, plan, backend, options, new Interruption(), excluded);
  const outcomes = await runner.runAll(batches, (outcome) => report(verb, options, outcome));
  const behind = [...new Set(outcomes.flatMap((each) => each.behind))].sort();
  console.log(`\n${summary(prefixOf(options) + name, outcomes, behind)}`);
  if (outcomes.some(({ result }) => result === "failed" || result === "not-run")) process.exitCode = EXIT_FAILED;
  else if (behind.length > 0) process.exitCode = EXIT_BEHIND;
}

function addCommand(program: Command, verb: Verb): Command {
  return withStackOptions(program.command(verb))
    .addOption(
      new Option("-p, --parallel <number>", "how many stacks run at once").argParser(parseAmount).default(AT_ONCE),
    )
    .option("--only <stacks...>", "just these of the fleet's stacks")
    .option("--all", "also the stacks whose inputs have not changed")
    .addOption(excludeOption())
    .option("--verbose", "print all of Pulumi's output")
    .action((options: UpOptions, command: Command) => runFleet(verb, withAmbientStack(options, command)));
}

export function addCommands(program: Command): void {
  addCommand(program, "preview").description("preview each of a fleet's Pulumi stacks; exit 3 if a site is offline");
  addCommand(program, "up")
    .description("deploy a fleet's Pulumi stacks, wave by wave; exit 3 if a site is left behind")
    .addOption(
      new Option("--behind", "only catch up the sites that an earlier run left out").conflicts(["all", "only"]),
    )
    .addOption(
      new Option("--new-hub", "only the hub's stack, and only if it must go first").conflicts(["behind", "only"]),
    )
    .option("--skip-preview", "do not preview each stack before its update")
    .option("-y, --yes", "do not ask first, as it does in a terminal");
}
