import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { formatPath, UserError } from "../components/common";
import { findAccess, type PulumiValues } from "../fleet/live/access";
import type { Cluster } from "../fleet/model";
import { type Plan, planFile } from "../fleet/plan";
import { NAMESPACE } from "../fleet/stack/file";
import { stackNameOf } from "../fleet/stack/sources";
import { type StackOptions, stackFileOf } from "./stack-option";

/** The stack as `pulumi` would see it in this shell. In a sandbox's shell, that must not be the real clusters. */
export function livePlanOf(options: StackOptions): Promise<Plan> {
  const named = stackFileOf(options);
  return planFile(options.file ?? process.env.PULUMI_OPTION_CONFIG_FILE ?? named, stackNameOf(named));
}

async function askPulumi(args: readonly string[]): Promise<string> {
  try {
    return (await promisify(execFile)("pulumi", [...args, "--non-interactive"])).stdout;
  } catch (cause) {
    const reason = (cause as { stderr?: string }).stderr?.trim() || "the pulumi command was not found";
    throw new UserError(
      `A cluster's kubeconfig is kept by Pulumi, and "pulumi ${args.join(" ")}" failed.\n  ${reason}`,
    );
  }
}

function pulumiValues({ stack, file }: StackOptions): PulumiValues {
  const ownStack = file === undefined ? ["--stack", stack] : ["--stack", stackNameOf(file), "--config-file", file];
  return {
    secret: (name) =>
      askPulumi(["config", "get", "--path", `${NAMESPACE}:${formatPath(["secrets", name])}`, ...ownStack]),
    stackOutput: async (_, other, output) =>
      JSON.parse(await askPulumi(["stack", "output", "--json", "--show-secrets", "--stack", other]))[output],
  };
}

export function accessFor(clusters: readonly Cluster[], options: StackOptions): ReturnType<typeof findAccess> {
  return findAccess(clusters, pulumiValues(options));
}
