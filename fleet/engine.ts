import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../components/common";
import type { FleetArgs } from "./fleet";
import { findAccess } from "./live/access";
import { preflight } from "./live/preflight";
import { type Plan, plan } from "./plan";
import { livingClusters, NO_ACCESS } from "./retire";
import { NAMESPACE } from "./stack/file";
import { decode, sourcesFromEngine } from "./stack/sources";

/** Reads and checks the running stack's config. Throws with every problem, and registers nothing. */
export function readStack(): Promise<Plan> {
  const stack = pulumi.getStack();
  const config = pulumi.runtime.allConfig();
  const file = process.env.PULUMI_OPTION_CONFIG_FILE ?? `Pulumi.${stack}.yaml`;
  const secretKeys: string[] = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]");
  return plan(sourcesFromEngine(stack, file, config, secretKeys));
}

function suppliedSecret(name: string): string {
  return String(valueAt(decode(pulumi.runtime.getConfig(`${NAMESPACE}:secrets`)), [name]));
}

/** Finds each cluster's credentials and runs the preflight. Throws with every problem, before any object is registered. */
export async function checkClusters(checked: Plan): Promise<FleetArgs> {
  const { access, problems } = await findAccess(livingClusters(checked.stack), {
    secret: async (name) => suppliedSecret(name),
    async stackOutput({ id }, stack, output) {
      const { value, secretValue } = await new pulumi.StackReference(`${id}/kubeconfig`, {
        name: stack,
      }).getOutputDetails(output);
      return secretValue ?? value;
    },
  });
  const answers = await preflight(checked, access);
  const all = [...checked.warnings, ...problems, ...answers.problems];
  checked.refuseErrors(all);
  for (const text of checked.format(all)) await pulumi.log.warn(text.replace(/^warning: /, ""));
  return {
    stack: checked.stack,
    unreachable: answers.unreachable,
    access: ({ name }) => access.get(name) ?? NO_ACCESS,
    secret: (name) => pulumi.secret(suppliedSecret(name)),
  };
}
