import { formatPath } from "../components/common";
import { findAccess } from "../fleet/live/access";
import type { Cluster } from "../fleet/model";
import { type Plan, planFile } from "../fleet/plan";
import { NAMESPACE } from "../fleet/stack/file";
import { stackNameOf } from "../fleet/stack/sources";
import { run } from "./run";
import { type StackOptions, stackFileOf } from "./stack-option";

/** The stack as `pulumi` would see it in this shell. In a sandbox's shell, it points at the sandbox's clusters. */
export function livePlanOf(options: StackOptions): Promise<Plan> {
  const named = stackFileOf(options);
  return planFile(options.file ?? process.env.PULUMI_OPTION_CONFIG_FILE ?? named, stackNameOf(named));
}

function askPulumi(args: readonly string[]): Promise<string> {
  const failure = `A cluster's kubeconfig is stored in Pulumi, and "pulumi ${args.join(" ")}" failed.`;
  return run(failure, ["pulumi", ...args, "--non-interactive"]);
}

export function accessFor(clusters: readonly Cluster[], { stack, file }: StackOptions): ReturnType<typeof findAccess> {
  const ownStack = file === undefined ? ["--stack", stack] : ["--stack", stackNameOf(file), "--config-file", file];
  return findAccess(clusters, {
    secret: (name) =>
      askPulumi(["config", "get", "--path", `${NAMESPACE}:${formatPath(["secrets", name])}`, ...ownStack]),
    stackOutput: async (_, other, output) =>
      JSON.parse(await askPulumi(["stack", "output", "--json", "--show-secrets", "--stack", other]))[output],
  });
}
