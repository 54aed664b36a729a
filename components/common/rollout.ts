/**
 * Config that rolls its consumers and never deletes them.
 *
 * A workload names a ConfigMap or Secret by plain text and lists it in `dependsOn`. Were it to use one of that
 * resource's outputs, a provider without `enableConfigMapMutable` would delete the workload at each change. These
 * annotations, made from the source data, then roll the pods.
 */
import { createHash, createHmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { canonical } from "./data";

export const CHECKSUM_PREFIX = "checksum.flotilla/";
export const GENERATION_PREFIX = "generation.flotilla/";

const DIGITS = 32;

export function checksum(data: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify(canonical(data)))
    .digest("hex")
    .slice(0, DIGITS);
}

/** Rolls pods when plain data changes. `what` is a short name that a review shows as the reason. */
export function rollOnChange(what: string, data: unknown): Record<string, string> {
  return { [`${CHECKSUM_PREFIX}${what}`]: checksum(data) };
}

/** Rolls pods when a generated credential rotates. */
export function rollOnGeneration(credential: string, generation: number): Record<string, string> {
  return { [`${GENERATION_PREFIX}${credential}`]: String(generation) };
}

/** Rolls pods when a supplied secret changes. Without the generated `salt`, a weak one could be guessed from the pod. */
export function rollOnSecretChange(
  what: string,
  secrets: pulumi.Input<unknown>,
  salt: pulumi.Input<string>,
): Record<string, pulumi.Output<string>> {
  const digest = pulumi.all([secrets, salt]).apply(([data, key]) =>
    createHmac("sha256", key)
      .update(JSON.stringify(canonical(data)))
      .digest("hex")
      .slice(0, DIGITS),
  );
  return { [`${CHECKSUM_PREFIX}${what}`]: pulumi.unsecret(digest) };
}
