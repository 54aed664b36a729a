import { z } from "zod";
import { isPlainObject, valueAt } from "./data";
import { oncePer } from "./memo";
import { formatPath, type Path } from "./paths";
import { error, type Problem } from "./problems";
import { isDeferred, unquotedNumber } from "./schema";
import { nearest, suggest } from "./suggest";

type Issue = z.core.$ZodIssue;
type JsonSchema = z.core.JSONSchema.JSONSchema;

const WILDCARD = "*";
/** A longer value is not quoted in a message: it is no typo, and may be a credential in the wrong place. */
const QUOTABLE = /^.{0,64}$/;
const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: "a map",
  record: "a map",
  array: "a list",
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
};

/** Every key that a schema knows, as a path in which `*` stands for a name or an index. */
function* keyPaths(json: JsonSchema, path: readonly string[] = []): Generator<readonly string[]> {
  for (const [key, child] of Object.entries(json.properties ?? {})) {
    yield [...path, key];
    if (isPlainObject(child)) yield* keyPaths(child, [...path, key]);
  }
  for (const child of [json.items, json.additionalProperties]) {
    if (isPlainObject(child)) yield* keyPaths(child, [...path, WILDCARD]);
  }
  for (const branch of [...(json.anyOf ?? []), ...(json.oneOf ?? [])]) yield* keyPaths(branch, path);
}

const knownKeys = oncePer((schema: z.ZodType) => [
  ...keyPaths(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })),
]);

function unknownKey(schema: z.ZodType, parent: Path, key: string): Problem {
  const known = knownKeys(schema);
  const shared = (path: readonly string[]): number => {
    const fork = parent.findIndex((step, index) => path[index] !== step && path[index] !== WILDCARD);
    return fork < 0 ? parent.length : fork;
  };
  const siblings = known.filter((path) => path.length === parent.length + 1 && shared(path) === parent.length);
  const names = [...new Set(siblings.map((path) => path.at(-1) ?? ""))];
  const elsewhere = known.filter((path) => path.at(-1) === key);
  const closest = Math.max(...elsewhere.map(shared));
  const homes = elsewhere
    .filter((path) => shared(path) === closest)
    .map((path) => [formatPath(parent.slice(0, closest)), ...path.slice(closest, -1)].filter(Boolean).join("."));
  const misplaced = nearest(key, names) === undefined && homes.length > 0 && homes.length <= 3;
  const fix = misplaced
    ? `It belongs under ${homes.map((home) => home || "the top level").join(" or ")}.`
    : suggest(key, names);
  return error("unknown-key", [...parent, key], `"${key}" is not a known key here.`, fix);
}

function describeValue(value: unknown): string {
  if (value === null) return "empty";
  if (typeof value === "boolean") return String(value);
  return TYPE_NAMES[Array.isArray(value) ? "array" : typeof value] ?? typeof value;
}

function fromMessage(path: Path, message: string): Problem {
  const [cause = "", ...fix] = message.split("\n");
  return fix.length > 0
    ? error("invalid-value", path, cause, fix.join("\n"))
    : error("invalid-value", path, "This value is not allowed.", `${cause}.`);
}

function wrongType(path: Path, expected: readonly string[], value: unknown): Problem {
  const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? type))].join(" or ");
  if (value === undefined) return error("missing-key", path, "This is required, and missing.", `Add it, as ${wanted}.`);
  if (typeof value === "number" && expected.includes("string")) {
    // A whole number is not quoted: it may be a password in the wrong place.
    if (!Number.isInteger(value)) return { ...fromMessage(path, unquotedNumber(value)), code: "wrong-type" };
    const fix = "Put it in quotes, or pass --type string to pulumi config set.";
    return error("wrong-type", path, `This must be ${wanted}, but YAML reads it as a number.`, fix);
  }
  const cause = `This must be ${wanted}, but is ${describeValue(value)}.`;
  if (value === true && wanted.includes("a map"))
    return error("wrong-type", path, cause, "Write {} to turn it on with its defaults.");
  if (wanted === "a list") return error("wrong-type", path, cause, "Write it as [first, second].");
  if (typeof value === "string" && /^(y|n|yes|no|on|off)$/i.test(value) && /true|a map/.test(wanted)) {
    const words = wanted.includes("true") ? "true or false" : "{} to turn it on, or false";
    return error("wrong-type", path, cause, `Write ${words}: Pulumi reads yes, no, on and off as text.`);
  }
  if (typeof value === "boolean" && wanted === "text") return error("wrong-type", path, cause, "Put it in quotes.");
  if (typeof value === "string" && /number|true/.test(wanted))
    return error("wrong-type", path, cause, "Write it without quotes or a unit.");
  return error("wrong-type", path, cause, `Write it as ${wanted}.`);
}

function outOfRange(path: Path, origin: string, bound: string): Problem {
  const measure = origin === "string" ? "Its length" : origin === "array" ? "The number of entries" : "It";
  return error("invalid-value", path, "This is out of range.", `${measure} must be ${bound}.`);
}

/** What a union's branch wanted instead, if it refused the value outright. */
function mismatch(branch: readonly Issue[]): string[] | undefined {
  const issue = branch.find(({ path, code }) => path.length === 0 && ["invalid_type", "invalid_value"].includes(code));
  if (issue?.code === "invalid_value") return issue.values.map((value) => JSON.stringify(value));
  return issue?.code === "invalid_type" ? [issue.expected] : undefined;
}

/** The issues of every branch of every union, each with its whole path. */
export function leafIssues(issues: readonly Issue[], base: readonly PropertyKey[] = []): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...base, ...issue.path];
    return issue.code === "invalid_union" ? leafIssues(issue.errors.flat(), path) : [{ ...issue, path }];
  });
}

/** Puts one of zod's issues in our words. Only a value that should have been one of a few words is quoted. */
export function problemsOfIssue(schema: z.ZodType, data: unknown, issue: Issue, base: Path = []): Problem[] {
  const path = [...base, ...issue.path] as Path;
  // The path may not exist in the data, as when a schema parses text. The issue then has the value.
  const written = valueAt(data, path);
  const value = written === undefined ? issue.input : written;
  const deferredAt = path.findIndex((_, index) => isDeferred(valueAt(data, path.slice(0, index + 1))));
  if (deferredAt >= 0) {
    const fix = "Pass a plain value: this one decides which resources exist, which a preview must know.";
    return [
      error(
        "wrong-type",
        path.slice(0, deferredAt + 1),
        "This is an Output or a Promise, but must be a plain value.",
        fix,
      ),
    ];
  }
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(schema, path, key));
  if (issue.message.includes("\n")) return [fromMessage(path, issue.message)];
  switch (issue.code) {
    case "invalid_type":
      return [wrongType(path, [issue.expected], value)];
    case "invalid_value": {
      const choices = issue.values.map(String);
      if (typeof value === "number" && typeof issue.values[0] === "string") return [wrongType(path, ["string"], value)];
      const cause =
        value === undefined
          ? "This is required, and missing."
          : `${typeof value === "string" && QUOTABLE.test(value) ? JSON.stringify(value) : "This"} is not one of the choices.`;
      return [
        error(
          value === undefined ? "missing-key" : "invalid-value",
          path,
          cause,
          suggest(typeof value === "string" ? value : "", choices),
        ),
      ];
    }
    case "too_small":
      return [outOfRange(path, issue.origin, `${issue.inclusive ? "at least" : "above"} ${issue.minimum}`)];
    case "too_big":
      return [outOfRange(path, issue.origin, `${issue.inclusive ? "at most" : "below"} ${issue.maximum}`)];
    case "invalid_key":
      return issue.issues.map(({ message }) => fromMessage(path, message));
    case "invalid_union": {
      const [closest] = issue.errors.filter((branch) => !mismatch(branch)).sort((a, b) => a.length - b.length);
      if (closest) return closest.flatMap((inner) => problemsOfIssue(schema, data, inner, path));
      if (issue.errors.length === 0) return [fromMessage(path, issue.message)];
      const expected = issue.errors.flatMap((branch) => mismatch(branch) ?? []);
      return [wrongType(path, expected, value)];
    }
    default:
      return [fromMessage(path, issue.message)];
  }
}
