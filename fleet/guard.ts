import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../components/common";
import type { FleetArgs } from "./fleet";
import { findAccess } from "./live/access";
import { preflight } from "./live/preflight";
import type { Plan } from "./plan";
import { livingClusters, NO_ACCESS } from "./retire";
import { NAMESPACE } from "./stack/file";
import { decode } from "./stack/sources";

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
