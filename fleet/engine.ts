import * as pulumi from "@pulumi/pulumi";
import { type Plan, plan } from "./plan";
import { NAMESPACE } from "./stack/file";
import { readProject } from "./stack/project";
import { decode, sourcesFromEngine } from "./stack/sources";
import { reportUnexpectedErrors } from "./unexpected";

/** Reads and checks the running stack's config. Throws with every problem, and registers nothing. */
export function readStack(): Promise<Plan> {
  reportUnexpectedErrors(Object.values(decode(pulumi.runtime.getConfig(`${NAMESPACE}:secrets`)) ?? {}).map(String));
  const stack = pulumi.getStack();
  const config = pulumi.runtime.allConfig();
  const project = { ...readProject(pulumi.getRootDirectory()), name: pulumi.getProject() };
  const file = process.env.PULUMI_OPTION_CONFIG_FILE || project.stackFile(stack);
  const secretKeys: string[] = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]");
  return plan(sourcesFromEngine(stack, file, config, secretKeys, project));
}
