import * as pulumi from "@pulumi/pulumi";
import { placeholder } from "../../components/common";
import { Fleet, type FleetArgs } from "../fleet";
import type { Sources } from "../stack/sources";
import type { Stack } from "../stack/stack";
import { record } from "./record";
import type { Recording } from "./recording";

export const FLEET_NAME = "fleet";

/** A fleet's arguments with placeholders for all that only a real run knows. */
export function offlineArgs(stack: Stack, secrets: Sources["secrets"]): FleetArgs {
  return {
    stack,
    access: ({ id }) => ({ kubeconfig: placeholder(id, "kubeconfig"), server: `https://${id}.placeholder.invalid` }),
    secret: (name) => pulumi.secret(placeholder("secrets", name, secrets[name] ?? "")),
  };
}

export async function recordStack(stack: Stack, secrets: Sources["secrets"]): Promise<Recording> {
  const args = offlineArgs(stack, secrets);
  const recording = await record(stack.name, (opts) => new Fleet(FLEET_NAME, args, opts), stack.project);
  return { ...recording, clusters: stack.clusters.map(({ id, name, role, context }) => ({ id, name, role, context })) };
}
