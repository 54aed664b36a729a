/**
 * Pod annotations that restart a workload when its config changes.
 *
 * A workload names a ConfigMap or Secret by plain text and lists it in `dependsOn`. If it used one of that resource's
 * outputs, a provider without `enableConfigMapMutable` would delete the workload at each change.
 */
import { createHash, createHmac, type Hash, type Hmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { canonical } from "./data";
import type { Rotation } from "./traits";

export const CHECKSUM_PREFIX = "checksum.flotilla/";
export const GENERATION_PREFIX = "generation.flotilla/";

const DIGITS = 32;

function digestOf(hash: Hash | Hmac, data: unknown): string {
  const text = JSON.stringify(canonical(data));
  return hash.update(text).digest("hex").slice(0, DIGITS);
}

export function checksum(data: unknown): string {
  return digestOf(createHash("sha256"), data);
}

/** Rolls pods when plain data changes. `what` is a short name that a review shows as the reason. */
export function rollOnChange(what: string, data: unknown): Record<string, string> {
  return { [`${CHECKSUM_PREFIX}${what}`]: checksum(data) };
}

/** Rolls pods when a generated credential rotates. */
export function rollOnGeneration({ credential, generation }: Rotation): Record<string, string> {
  return { [`${GENERATION_PREFIX}${credential}`]: String(generation) };
}

/** Rolls pods when a supplied secret changes. Without the generated `salt`, a weak one could be guessed from the pod. */
export function rollOnSecretChange(
  what: string,
  secrets: pulumi.Input<unknown>,
  salt: pulumi.Input<string>,
): Record<string, pulumi.Output<string>> {
  const digest = pulumi.all([secrets, salt]).apply(([data, key]) => digestOf(createHmac("sha256", key), data));
  return { [`${CHECKSUM_PREFIX}${what}`]: pulumi.unsecret(digest) };
}
