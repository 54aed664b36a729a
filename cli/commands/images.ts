import type { Command } from "commander";
import { imagesOf } from "../../fleet/recording/recording";
import { chartsOption, unseenNotes, withContents } from "../charts/option";
import { planOf, type StackOptions, withStackOptions } from "../stack-option";

export function addCommands(program: Command): void {
  withStackOptions(program.command("images"))
    .description("print every image, one a line")
    .addOption(chartsOption())
    .action(async (options: StackOptions) => {
      const plan = await planOf(options);
      const resources = plan.stack.clusters.flatMap((cluster) => withContents(plan, cluster));
      for (const image of imagesOf({ ...plan.recording, resources })) console.log(image);
      for (const note of unseenNotes(plan)) console.error(note);
    });
}
