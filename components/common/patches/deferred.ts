/**
 * A patch works on plain data, with a token in place of each Output. So it waits for nothing, makes nothing secret or
 * unknown that was not, and gives the same result offline, in a preview and in a real run.
 */
import { output } from "@pulumi/pulumi";
import { isPlainObject } from "../data";
import { isDeferred } from "../schema";

const PREFIX = "\0deferred:";

export const ONLY_AT_RUN = "is computed during the run";
export const REPLACE_WHOLE = "Replace or remove that value as a whole.";

export function isToken(value: unknown): value is string {
  return typeof value === "string" && value.startsWith(PREFIX);
}

/** A copy without `undefined`, in which `change` has replaced all that is neither a map nor a list. */
function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isPlainObject(value)) return change(value);
  const entries = Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

export function holdsToken(value: unknown): boolean {
  return Array.isArray(value) || isPlainObject(value) ? Object.values(value).some(holdsToken) : isToken(value);
}

/** The Outputs of one object. */
export class Tokens {
  private readonly values = new Map<unknown, unknown>();

  mask<T>(data: T): T {
    return mapLeaves(data, (leaf) => (isDeferred(leaf) ? this.tokenFor(leaf) : leaf)) as T;
  }

  unmask<T>(data: T): T {
    return mapLeaves(data, (leaf) => this.values.get(leaf) ?? leaf) as T;
  }

  /** The token of the list that `token` stands for, with one more entry. */
  append(token: string, entry: unknown): string {
    return this.tokenFor(output(this.values.get(token) as unknown[]).apply((list = []) => [...list, entry]));
  }

  private tokenFor(value: unknown): string {
    const token = `${PREFIX}${this.values.size}`;
    this.values.set(token, value);
    return token;
  }
}
