import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import { count, groupBy, UserError } from "../../components/common";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { componentOf } from "../../fleet/recording/recording";
import { chartsOption, unseenNotes } from "../charts/option";
import { filesOfRelease } from "../charts/render";
import { manifestYaml } from "../manifest-yaml";
import { concerning, isSelective, type Selection, selected, withSelection } from "../selection";
import { planOf, type StackOptions, withStackOptions } from "../stack-option";

const HEADER = "# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.\n";

/** One file for each component of each cluster, and those of its charts, by path. */
function renderFiles(plan: Plan, clusters: readonly Cluster[], out: string): Map<string, string> {
  const files = clusters.flatMap((cluster) => {
    const components = Array.from(
      groupBy(plan.objectsOf(cluster), componentOf),
      ([component, objects]) => [component, objects.map(({ inputs }) => inputs)] as const,
    );
    return [...components, ...plan.releasesOf(cluster).flatMap(filesOfRelease)].map(
      ([name, documents]): [string, string] => [
        join(out, cluster.name, `${name}.yaml`),
        HEADER + documents.map((each) => `---\n${manifestYaml(each)}`).join(""),
      ],
    );
  });
  return new Map(files);
}

function isOurs(file: string): boolean {
  return readFileSync(file, "utf8").startsWith(HEADER.trimEnd());
}

function yamlFilesIn(out: string): string[] {
  const folders = existsSync(out)
    ? readdirSync(out, { withFileTypes: true }).filter((entry) => entry.isDirectory())
    : [];
  return folders.flatMap(({ name: folder }) =>
    readdirSync(join(out, folder), { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && entry.name.endsWith(".yaml"))
      .map(({ name }) => join(out, folder, name)),
  );
}

/** Replaces an earlier rendering, or its part for `only` these clusters. It leaves every other file alone. */
function writeFiles(files: ReadonlyMap<string, string>, out: string, only?: readonly Cluster[]): void {
  const present = yamlFilesIn(out).filter((file) => only?.some(({ name }) => name === basename(dirname(file))) ?? true);
  const foreign = present.find((file) => files.has(file) && !isOurs(file));
  if (foreign)
    throw new UserError(
      `${foreign} was not written by flotilla render, and would be overwritten. Nothing was written.\n  Move it, or choose another --out.`,
    );
  for (const stale of present.filter((file) => !files.has(file) && isOurs(file))) {
    rmSync(stale);
    if (readdirSync(dirname(stale)).length === 0) rmdirSync(dirname(stale));
  }
  for (const [file, text] of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

export function addCommands(program: Command): void {
  withSelection(withStackOptions(program.command("render")))
    .description("write every object as YAML, with placeholders for secrets")
    .requiredOption("-o, --out <dir>", "gets a folder for each cluster")
    .addOption(chartsOption())
    .action(async (options: StackOptions & Selection & { out: string }) => {
      const plan = await planOf(options, ({ stack, warnings }) => concerning(stack, options, warnings));
      const clusters = selected(plan.stack, options);
      const files = renderFiles(plan, clusters, options.out);
      writeFiles(files, options.out, isSelective(options) ? clusters : undefined);
      console.log(`Wrote ${count(files.size, "file")} to ${options.out}.`);
      for (const note of unseenNotes(plan)) console.error(note);
    });
}
