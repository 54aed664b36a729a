import { type Command, InvalidArgumentError } from "commander";
import { dnsLabel, dnsSubdomain } from "../../components/common";
import { withBatch } from "../batch/visit";
import { explainJob } from "../batch/why";
import type { Address } from "../batch/why/facts";
import { type StackOptions, withStackOptions } from "../stack-option";

function addressIn(text: string): Address {
  const [namespace = "", name = "", ...rest] = text.split("/");
  if (rest.length === 0 && dnsLabel.safeParse(namespace).success && dnsSubdomain.safeParse(name).success)
    return { namespace, name };
  throw new InvalidArgumentError("Write it as NAMESPACE/JOB, such as team-a/train.");
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("why"))
    .description("say where a job runs, or why it waits; exit 1 if it is not found")
    .argument("<namespace/job>", "the job, of any kind in frameworks", addressIn)
    .action((address: Address, options: StackOptions) =>
      withBatch(options, async (batch) => console.log((await explainJob(batch, address)).join("\n\n"))),
    );
}
