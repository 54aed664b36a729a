import { type Command, InvalidArgumentError } from "commander";
import { shellWord } from "../../fleet/live/requirements";
import { planFile } from "../../fleet/plan";
import { stackFileOf, withStackOptions } from "../stack-option";

// Loaded on use, so that the other commands start quickly.
const load = (): typeof import("../../sandbox/commands") => require("../../sandbox/commands");

/** The option with which the user chose a stack, if any. */
function choiceOf(command: Command): "file" | "stack" | undefined {
  return (["file", "stack"] as const).find((option) => command.getOptionValueSource(option) === "cli");
}

function chosenFile(command: Command): string | undefined {
  return choiceOf(command) && stackFileOf(command.opts());
}

function wholeNumber(text: string): number {
  if (!/^\d{1,7}$/.test(text)) throw new InvalidArgumentError("Give a whole number of seconds, such as 120.");
  return Number(text);
}

export function addCommands(program: Command): void {
  const group = program.command("sandbox").description("run local clusters for a stack");

  withStackOptions(group.command("up"))
    .description("start the stack's clusters, or give running ones what the stack newly needs")
    .option("--job-seconds <n>", "let each Job's pod run this long, so that queues fill", wholeNumber)
    .action(async ({ jobSeconds }: { jobSeconds?: number }, command: Command) => {
      const { up, nextSteps } = load();
      const file = stackFileOf(command.opts());
      const sandbox = await up(file, await planFile(file), jobSeconds);
      await sandbox.release();
      const choice = choiceOf(command);
      console.log(`\n${nextSteps(sandbox, choice && ` --${choice} ${shellWord(command.opts()[choice])}`)}`);
    });

  withStackOptions(group.command("down"))
    .description("stop the stack's sandbox and delete its state; without a stack, every sandbox")
    .action((_options, command: Command) => load().down(chosenFile(command)));

  withStackOptions(group.command("env"))
    .description("print the exports that point plain pulumi and kubectl at the sandbox")
    .action((_options, command: Command) => console.log(load().exportsFor(chosenFile(command))));
}
