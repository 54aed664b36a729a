import type { Command } from "commander";
import { count, UserError } from "../../components/common";
import { batchesOf, type Section, sectionsOf } from "../../fleet/groups";
import { loadStack } from "../../fleet/plan";
import { sourcesFromFile } from "../../fleet/stack/sources";
import { type StackOptions, stackFileOf, withStackOptions } from "../stack-option";
import { table } from "../table";

/** In one matrix of GitHub Actions. */
const MOST_JOBS = 256;

/** A batch that is too large for a matrix runs as several. */
function matrixOf(batches: readonly (readonly Section[])[]): object {
  const parts = batches.flatMap((batch) =>
    Array.from({ length: Math.ceil(batch.length / MOST_JOBS) }, (_, index) =>
      batch.slice(index * MOST_JOBS, (index + 1) * MOST_JOBS),
    ),
  );
  if (parts.length > MOST_JOBS)
    throw new UserError(
      `This fleet has ${parts.length} batches, and a matrix holds ${MOST_JOBS}.\n  Give several groups the same wave.`,
    );
  return { include: parts.map((part, index) => ({ batch: index + 1, stacks: part.map(({ name }) => name) })) };
}

function tableOf(batches: readonly (readonly Section[])[]): string {
  const rows = batches.flatMap((batch, index) =>
    batch.map(({ name, firstWave, lastWave, clusters }) => [
      String(index + 1),
      name,
      firstWave === lastWave ? String(firstWave) : `${firstWave} to ${lastWave}`,
      count(clusters.length, "cluster"),
    ]),
  );
  return table([["BATCH", "STACK", "WAVES", ""], ...rows]);
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("stacks"))
    .description("list a fleet's Pulumi stacks, in the batches in which they run")
    .option("--json", "print the batches as a matrix for GitHub Actions")
    .action((options: StackOptions & { json?: boolean }) => {
      const batches = batchesOf(sectionsOf(loadStack(sourcesFromFile(stackFileOf(options))).stack));
      console.log(options.json ? JSON.stringify(matrixOf(batches)) : tableOf(batches));
    });
}
