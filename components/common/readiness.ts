import { z } from "zod";
import { podCount, refusal, withDefault } from "./schema";

/** How long Pulumi waits for a workload that has no timeout of its own. */
export const PULUMI_TIMEOUT_SECONDS = 600;

export const readinessPolicy = z.strictObject({
  timeoutSeconds: z
    .int()
    .min(1)
    .optional()
    .describe(withDefault("How long `up` waits for each workload.", PULUMI_TIMEOUT_SECONDS)),
  allowDeadNodes: z
    .boolean()
    .default(false)
    .describe("Do not wait for DaemonSets, which never become ready while one of their nodes is dead."),
  maxUnavailable: podCount
    .refine((most) => most !== 0 && most !== "0%", refusal("With 0, no pod could ever be replaced.", "Use 1 or more."))
    .default(1)
    .describe("How many pods of a DaemonSet may be down during a rollout. Pods on dead nodes count."),
});

type ReadinessPolicy = z.output<typeof readinessPolicy>;

/** Tells the provider how to wait for a workload. */
export function waitAnnotations(
  { timeoutSeconds, allowDeadNodes }: ReadinessPolicy,
  kind: string,
): Record<string, string> {
  if (kind === "DaemonSet" && allowDeadNodes) return { "pulumi.com/skipAwait": "true" };
  return timeoutSeconds === undefined ? {} : { "pulumi.com/timeoutSeconds": String(timeoutSeconds) };
}
