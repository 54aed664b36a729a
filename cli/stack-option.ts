import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { type Command, Option } from "commander";
import { suggest, UserError } from "../components/common";
import type { Cluster, Stack } from "../fleet/model";
import { type Plan, planFile } from "../fleet/plan";
import { readProject } from "../fleet/stack/project";
import { chartOpener } from "./charts/option";

export interface StackOptions {
  readonly stack: string;
  readonly file?: string;
  readonly charts?: boolean;
}

export function withStackOptions(command: Command): Command {
  return command
    .addOption(
      new Option("-s, --stack <name>", "the stack, read from Pulumi.<name>.yaml").default("dev").conflicts("file"),
    )
    .option("-f, --file <path>", "a stack file, in place of --stack");
}

export function stackFileOf({ stack, file }: StackOptions): string {
  if (file !== undefined) return file;
  const name = stack.slice(stack.lastIndexOf("/") + 1);
  const [project, here] = [readProject(), `Pulumi.${name}.yaml`];
  // A folder below the project may keep stack files of its own.
  return project.folder !== resolve() && existsSync(here) ? here : relative(".", project.stackFile(name));
}

/** Checks the stack that the options name, and prints its warnings. */
export async function planOf(options: StackOptions, shown = ({ warnings }: Plan) => warnings): Promise<Plan> {
  const plan = await planFile(stackFileOf(options), undefined, chartOpener(options)?.lookInside);
  for (const text of plan.format(shown(plan))) console.error(`${text}\n`);
  return plan;
}

export function clusterNamed(stack: Stack, name: string): Cluster {
  const cluster = stack.clusters.find((each) => each.name === name);
  if (cluster) return cluster;
  const names = stack.clusters.map((each) => each.name);
  throw new UserError(`Stack ${stack.name} has no cluster "${name}".\n  ${suggest(name, names)}`);
}

/** Each by its name, or by the id that Pulumi's own `--exclude` takes. */
export function clustersCalled(stack: Stack, words: readonly string[] = []): Cluster[] {
  const withId = (word: string): Cluster | undefined => stack.clusters.find(({ id }) => id === word);
  const withName = (word: string): Cluster | undefined => stack.clusters.find(({ name }) => name === word);
  return [...new Set(words.map((word) => withName(word) ?? withId(word) ?? clusterNamed(stack, word)))];
}

/** An empty value names no cluster, so a workflow can pass a variable that is not set. */
export function excludeOption(): Option {
  return new Option("--exclude <clusters>", "leave out these clusters, separated by commas or spaces").argParser(
    (text: string, earlier: readonly string[] = []) => [...earlier, ...text.split(/[\s,]+/).filter(Boolean)],
  );
}
