import type { Command } from "commander";
import { dnsLabel, UserError } from "../../components/common";
import { KubeClient } from "../../fleet/live/client";
import { accessTo, ambientKubeconfigs, readKubeconfig } from "../../fleet/live/kubeconfig";
import { entryText } from "../init/entry";
import { readFacts } from "../init/facts";
import { nameFrom } from "../init/names";

interface InitOptions {
  readonly context: string;
  readonly kubeconfig?: string;
  readonly name?: string;
}

export function addCommands(program: Command): void {
  program
    .command("init")
    .description("print a cluster's entry for flotilla:clusters, read from the cluster")
    .requiredOption("--context <context>", "the kubeconfig context")
    .option("--kubeconfig <path>", "the file that has it, in place of $KUBECONFIG")
    .option("--name <name>", "the cluster's name, by default made from the context's")
    .action(async ({ context, kubeconfig, name = nameFrom(context) }: InitOptions) => {
      if (!dnsLabel.safeParse(name).success)
        throw new UserError(
          `"${name}" is not a valid name.\n  Pass --name with lower-case letters, digits and hyphens.`,
        );
      const access = accessTo(context, kubeconfig ? [readKubeconfig(kubeconfig)] : ambientKubeconfigs());
      console.log(entryText({ name, context, kubeconfig }, await readFacts(new KubeClient(access.kubeconfig))));
    });
}
