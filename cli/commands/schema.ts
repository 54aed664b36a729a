import type { Command } from "commander";
import { sourcesFromFile } from "../../fleet/stack/sources";
import { editorSchema } from "../schema/editor-schema";
import { type StackOptions, stackFileOf, withStackOptions } from "../stack-option";

export function addCommands(program: Command): void {
  withStackOptions(program.command("schema"))
    .description("print the JSON Schema for editors, with the keys of the stack's own features")
    .action((options: StackOptions) => {
      process.stdout.write(editorSchema(sourcesFromFile(stackFileOf(options)).catalog));
    });
}
