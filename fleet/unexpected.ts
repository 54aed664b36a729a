/** Errors that are Flotilla's own fault. Their messages come from any library, and may quote the data that it was given. */
import { ResourceError, RunError } from "@pulumi/pulumi/errors";

const HIDDEN = "[hidden]";

function masked(message: string, secrets: readonly string[]): string {
  const [firstLine = ""] = secrets
    .filter(Boolean)
    .reduce((text, secret) => text.replaceAll(secret, HIDDEN), message)
    .replace(/(?<!\w)["'`](.*["'`]|.*)/s, HIDDEN)
    .replace(/[\w+/=-]{20,}/g, HIDDEN)
    .split("\n");
  return firstLine;
}

/** The error's class, its trace and its first line, less `secrets`, all that is quoted and all that looks like a key. */
export function describeUnexpected(cause: unknown, secrets: readonly string[] = []): string {
  const { name, message, stack = "" } = cause instanceof Error ? cause : new Error(String(cause));
  const frames = stack.split("\n").filter((line) => line.startsWith("    at "));
  return [`Unexpected ${name}: ${masked(message, secrets)}`, ...frames].join("\n");
}

/**
 * Rewrites each uncaught error before Pulumi prints it. Pulumi would print all of its fields, and in Node 20.20 it
 * spends half a minute on colouring the trace.
 */
export function reportUnexpectedErrors(secrets: readonly string[]): void {
  const rewrite = (cause: unknown): void => {
    if (!(cause instanceof Error) || !cause.stack || RunError.isInstance(cause) || ResourceError.isInstance(cause))
      return;
    const message = describeUnexpected(cause, secrets);
    Object.defineProperties(cause, { name: { value: "Error" }, message: { value: message }, stack: { value: "" } });
  };
  process.prependListener("uncaughtException", rewrite).prependListener("unhandledRejection", rewrite);
}
