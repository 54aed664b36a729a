import type * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { type Rotation, withTraits } from "./traits";

interface Credential extends Rotation {
  /** A change to any of these also generates a new value. */
  readonly keepers?: Readonly<Record<string, string>>;
}

/**
 * The arguments of every generated secret. Changing any of them regenerates all secrets of all stacks.
 *
 * 43 letters and digits hold 256 bits and need no escaping anywhere. `RandomBytes` and `RandomId` are unfit:
 * their value is their resource ID, which the state never encrypts.
 */
export function generatePassword(
  name: string,
  { credential, generation, keepers }: Credential,
  opts: pulumi.CustomResourceOptions,
): random.RandomPassword {
  const args = { length: 43, special: false, keepers: { ...keepers, credential, generation: String(generation) } };
  return new random.RandomPassword(name, args, {
    ...opts,
    ...withTraits({ disposable: true, rotation: { credential, generation } }),
  });
}

const PLACEHOLDER = "placeholder~";

/** What stands for a secret offline, such as `placeholder~hub~redis~1`. It passes unchanged through URLs and INI files. */
export function placeholder(...parts: readonly string[]): string {
  return `${PLACEHOLDER}${parts.join("~")}`;
}

/** Computes a value from a secret. Offline the result is a placeholder too, so that nobody takes it for a real key. */
export function derive(
  secret: pulumi.Output<string>,
  what: string,
  compute: (secret: string) => string,
): pulumi.Output<string> {
  return secret.apply((value) => (value.startsWith(PLACEHOLDER) ? `${value}~${what}` : compute(value)));
}
