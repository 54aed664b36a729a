import type { Command } from "commander";
import { imagesOf } from "../../fleet/recording/recording";
import { planOf, type StackOptions, withStackOptions } from "../stack-option";

export function addImagesCommand(program: Command): void {
  withStackOptions(program.command("images"))
    .description("print every image, one a line")
    .action(async (options: StackOptions) => {
      for (const image of imagesOf((await planOf(options)).recording)) console.log(image);
    });
}
