import { type Command, Option } from "commander";
import { type Plan, planFile } from "../fleet/plan";

export interface StackOptions {
  readonly stack: string;
  readonly file?: string;
}

export function withStackOptions(command: Command): Command {
  return command
    .addOption(
      new Option("-s, --stack <name>", "the stack, read from Pulumi.<name>.yaml").default("dev").conflicts("file"),
    )
    .option("-f, --file <path>", "a stack file, in place of --stack");
}

export function stackFileOf({ stack, file }: StackOptions): string {
  return file ?? `Pulumi.${stack.split("/").at(-1)}.yaml`;
}

/** Checks the stack that the options name, and prints its warnings. */
export async function planOf(options: StackOptions): Promise<Plan> {
  const plan = await planFile(stackFileOf(options));
  for (const text of plan.format(plan.warnings)) console.error(`${text}\n`);
  return plan;
}
