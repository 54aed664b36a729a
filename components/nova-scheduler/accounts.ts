import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { derive, error, ProblemsError, type Rotation } from "../common";
import type { Settings } from "./args";
import { type Backend, isGenerated } from "./backend-args";
import { faultOfLogin } from "./checks";
import { DEFAULTS } from "./defaults";

/** Each backend's key under `rotate`. */
export const CREDENTIALS = {
  database: "novaDatabase",
  messaging: "novaMessaging",
  placement: "novaPlacement",
} as const;

export function rotationOf({ generations }: Settings, backend: Backend): Rotation {
  return { credential: CREDENTIALS[backend], generation: generations[backend] };
}

function digest(text: string, digits: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}

/**
 * `nova_sched_<owner>_<generation>_<tag>`, which scripts/accounts.py takes apart again. It fits MySQL's 32 characters.
 *
 * The owner comes from a random value in the stack's state, so that installations in one cloud never share an account,
 * even if their stacks have the same name. The tag comes from the password, so that a new password is always a new
 * account: going back to an earlier generation cannot lock out the pods that still use it.
 */
export function generatedUser(
  identity: pulumi.Output<string>,
  generation: number,
  password: pulumi.Output<string>,
): pulumi.Output<string> {
  const user = identity.apply((owner) =>
    derive(password, "user", (value) => `nova_sched_${digest(owner, 8)}_${generation}_${digest(value, 4)}`),
  );
  return pulumi.unsecret(user);
}

/** A password that is an Output can be checked only once it is known. */
export function suppliedPassword(
  subject: string,
  backend: Backend,
  password: pulumi.Input<string>,
): pulumi.Output<string> {
  return pulumi.secret(password).apply((value) => {
    const fault = faultOfLogin(backend, value);
    if (!fault) return value;
    const cause = `The password ${fault}.`;
    const problem = error("invalid-value", [backend, "account"], cause, "Give the account another password.");
    throw new ProblemsError([problem], subject);
  });
}

/** A generated account's Secret is new for each generation, so that the old pods keep theirs until they are gone. */
export function secretSuffix(settings: Settings, backend: Backend): string {
  return isGenerated(settings[backend].account) ? `${backend}-${rotationOf(settings, backend).generation}` : backend;
}

export function secretName(settings: Settings, backend: Backend): string {
  return settings[backend].account.existingSecret ?? `${settings.name}-${secretSuffix(settings, backend)}`;
}

/** What a generated account needs rights on: databases, a virtual host, or roles in its project. */
export function grantsOf({ database, messaging, placement, release }: Settings, backend: Backend): string[] {
  const byBackend: Record<Backend, readonly (string | undefined)[]> = {
    database: [database.apiName, database.name, database.cell0Name, ...(database.cellNames ?? [])],
    messaging: [messaging.vhost],
    placement: placement.roles ?? [DEFAULTS.role[release === "zed" ? "zed" : "later"]],
  };
  return [...new Set(byBackend[backend].filter((name) => name !== undefined))];
}
