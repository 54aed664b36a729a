import type { Command } from "commander";
import { readUsage, usageTable } from "../batch/usage";
import { withBatch } from "../batch/visit";
import { type StackOptions, withStackOptions } from "../stack-option";

const QUEUES_VERSION = 1;

export function addCommands(program: Command): void {
  withStackOptions(program.command("queues"))
    .description("show each queue's quota, use, borrowing and waiting jobs; exit 1 if a cluster does not answer")
    .option("--json", "print it for machines")
    .action((options: StackOptions & { json?: boolean }) =>
      withBatch(options, async (batch) => {
        const visits = await Promise.all(
          batch.clusters.map((cluster) => batch.visit(cluster, (client) => readUsage(batch, cluster, client))),
        );
        const queues = visits.flatMap((each) => ("answer" in each ? each.answer.usages : []));
        const partial = visits
          .filter((each) => "answer" in each && each.answer.isPartial)
          .map(({ cluster }) => cluster.name);
        const unseen = visits.flatMap((each) =>
          "fault" in each ? [{ cluster: each.cluster.name, reason: each.fault }] : [],
        );
        const lines = [
          usageTable(queues),
          ...(partial.length > 0 ? [`On ${partial.join(", ")}, this shows only the queues that you may read.`] : []),
          ...unseen.map(({ cluster, reason }) => `${cluster} could not be asked: ${reason}.`),
        ];
        const report = { version: QUEUES_VERSION, stack: batch.stack.name, queues, partial, unseen };
        console.log(options.json ? JSON.stringify(report, null, 2) : lines.join("\n"));
        if (unseen.length > 0) process.exitCode = 1;
      }),
    );
}
