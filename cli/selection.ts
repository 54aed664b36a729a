/** `--cluster` and `--group`, which narrow what a command shows. The whole stack is still checked. */
import type { Command } from "commander";
import { type Problem, suggest, UserError } from "../components/common";
import { groupsAmong } from "../fleet/groups";
import type { Cluster, Stack } from "../fleet/model";
import { clusterNamed } from "./stack-option";

export interface Selection {
  readonly cluster?: readonly string[];
  readonly group?: readonly string[];
}

export function withSelection(command: Command): Command {
  return command
    .option("--cluster <names...>", "only these clusters")
    .option("--group <names...>", "only the clusters of these groups");
}

export function isSelective({ cluster, group }: Selection): boolean {
  return cluster !== undefined || group !== undefined;
}

export function selected<Each extends Cluster>(stack: Stack<Each>, selection: Selection): Each[] {
  const { cluster: names = [], group: groups = [] } = selection;
  const known = groupsAmong(stack.members);
  for (const name of names) clusterNamed(stack, name);
  for (const group of groups.filter((each) => !known.includes(each)))
    throw new UserError(`Stack ${stack.name} has no group "${group}".\n  ${suggest(group, known, "Remove --group.")}`);
  return stack.clusters.filter(
    ({ name, group = "" }) => !isSelective(selection) || names.includes(name) || groups.includes(group),
  );
}

/** Those of the selected clusters, and those of the whole fleet. */
export function concerning(stack: Stack, selection: Selection, problems: readonly Problem[]): Problem[] {
  const names = new Set<unknown>(selected(stack, selection).map(({ name }) => name));
  return problems.filter(
    ({ path: [top, name] }) => !isSelective(selection) || top !== "clusters" || name === undefined || names.has(name),
  );
}
