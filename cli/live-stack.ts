import { resolve } from "node:path";
import type { Command } from "commander";
import { formatPath } from "../components/common";
import { pulumiStackOf } from "../fleet/groups";
import { findAccess } from "../fleet/live/access";
import type { Cluster } from "../fleet/model";
import { type Plan, planFile } from "../fleet/plan";
import { run } from "../fleet/run";
import { NAMESPACE } from "../fleet/stack/file";
import { fileOfGroup, fleetFileOf } from "../fleet/stack/group-files";
import { readProject } from "../fleet/stack/project";
import { stackNameOf } from "../fleet/stack/sources";
import { type StackOptions, stackFileOf } from "./stack-option";

/** Without `--stack` or `--file`, a command that changes a stack takes the one that `pulumi` would in this shell. */
export function withAmbientStack<Options extends StackOptions>(options: Options, command: Command): Options {
  const isNamed = options.file !== undefined || command.getOptionValueSource("stack") !== "default";
  return isNamed ? options : { ...options, stack: process.env.PULUMI_STACK || options.stack };
}

/** The stack that the options name, without its organization and project. */
export function askedName(options: StackOptions): string {
  return stackNameOf(stackFileOf(options));
}

/** Those two, as they stand before the name. */
export function prefixOf({ stack, file }: StackOptions): string {
  return file === undefined ? stack.slice(0, stack.lastIndexOf("/") + 1) : "";
}

function askedFile(options: StackOptions): string {
  return options.file ?? process.env.PULUMI_OPTION_CONFIG_FILE ?? stackFileOf(options);
}

/** The file that describes the fleet, also if the options name a group's stack. */
export function fleetFileFor(options: StackOptions): string {
  const file = askedFile(options);
  return fleetFileOf(resolve(file), askedName(options), readProject())?.file ?? file;
}

/** The stack as `pulumi` would see it in this shell. In a sandbox's shell, it points at the sandbox's clusters. */
export function livePlanOf(options: StackOptions): Promise<Plan> {
  return planFile(askedFile(options), askedName(options));
}

function askPulumi(args: readonly string[]): Promise<string> {
  const failure = `A secret or a cluster's kubeconfig is stored in Pulumi, and "pulumi ${args.join(" ")}" failed.`;
  return run(failure, ["pulumi", ...args, "--non-interactive"]);
}

/** An entry of `flotilla:secrets`, from the Pulumi stack that deploys the cluster. */
export function suppliedSecret(
  name: string,
  { fleet, group }: Pick<Cluster, "fleet" | "group">,
  options: StackOptions,
): Promise<string> {
  const file = options.file === undefined ? [] : ["--config-file", fileOfGroup(fleetFileFor(options), group)];
  const stack = prefixOf(options) + pulumiStackOf(fleet, { group });
  return askPulumi([
    "config",
    "get",
    "--path",
    `${NAMESPACE}:${formatPath(["secrets", name])}`,
    "--stack",
    stack,
    ...file,
  ]);
}

export function accessFor(clusters: readonly Cluster[], options: StackOptions): ReturnType<typeof findAccess> {
  return findAccess(clusters, {
    secret: (name, cluster) => suppliedSecret(name, cluster, options),
    stackOutput: async (_, other, output) =>
      JSON.parse(await askPulumi(["stack", "output", "--json", "--show-secrets", "--stack", other]))[output],
  });
}
