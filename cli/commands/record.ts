import type { Command } from "commander";
import { programFor } from "../review/program";
import { planOf, type StackOptions, stackFileOf, withStackOptions } from "../stack-option";

/** Later versions run `bin/flotilla.js record --file PATH` in a checkout of this one, so that call must never change. */
export function addCommands(program: Command): void {
  withStackOptions(program.command("record"))
    .description("print every resource as versioned JSON, which review can compare against")
    .action(async (options: StackOptions) => {
      const { recording } = await planOf(options);
      console.log(JSON.stringify({ ...recording, program: await programFor(stackFileOf(options)) }));
    });
}
