import { type Input, isSecret, Output, output } from "@pulumi/pulumi";
import { z } from "zod";

/** The message of a schema rule. It becomes a problem's cause and fix. */
export function refusal(cause: string, fix: string): string {
  return `${cause}\n${fix}`;
}

/**
 * A description that ends in its default, for a key that the schema cannot fill in. Pass the constant that the builder
 * uses. `other` is the default under the condition `when`.
 */
export function withDefault(text: string, value: unknown, other?: unknown, when?: string): string {
  const code = (each: unknown): string => `\`${typeof each === "string" ? each : JSON.stringify(each)}\``;
  return `${text} By default ${code(value)}${when ? `, or ${code(other)} ${when}` : ""}.`;
}

/** Text in the stack file, where YAML makes a number of `8` and a boolean of `true`. Fractions are ambiguous. */
export function scalarText(text: z.ZodString = z.string()): z.ZodType<string, string | number | boolean> {
  const asText = (value: string | number | boolean): string | number | boolean =>
    Number.isSafeInteger(value) || typeof value === "boolean" ? String(value) : value;
  return z.preprocess(asText, text).meta({ type: ["string", "integer", "boolean"] });
}

export function unquotedNumber(value: number): string {
  return refusal(
    `YAML reads this as the number ${value}, which may not be what was typed: 1.10 becomes 1.1.`,
    "Put it in quotes, or pass --type string to pulumi config set.",
  );
}

function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input" });
  return json;
}

export function isDeferred(value: unknown): boolean {
  return Output.isInstance(value) || value instanceof Promise;
}

/** Waits for an Output. Gives nothing if its value is unknown, where `apply` alone would wait for ever. */
export async function knownValueOf<T>(deferred: Output<T>): Promise<{ value: T } | undefined> {
  let known: { value: T } | undefined;
  await isSecret(
    deferred.apply((value) => {
      known = { value };
    }),
  );
  return known;
}

/** A value that only passes through, so it may be an Output. A plain one is checked against `plain`. */
export function input<T>(plain: z.ZodType<T>): z.ZodType<Input<T>, Input<T>> {
  return z
    .any()
    .transform((value: unknown, context): Input<T> => {
      // Not the bare Promise, which zod would wait for.
      if (isDeferred(value)) return output(value) as Input<T>;
      const result = plain.safeParse(value);
      if (result.success) return result.data as Input<T>;
      for (const issue of result.error.issues) context.addIssue({ ...issue });
      return z.NEVER;
    })
    .meta(jsonSchemaOf(plain));
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
const NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

/** Text that matches `pattern` whole. `what` names the format, and `fix` describes it. */
export function matching(pattern: string, what: string, fix: string): z.ZodString {
  return z.string().regex(new RegExp(`^(?:${pattern})$`), refusal(`This is not ${what}.`, fix));
}

export const dnsLabel = matching(
  `(?=.{1,63}$)${LABEL}`,
  "a valid name",
  "Use at most 63 lower-case letters, digits and inner hyphens.",
);

export const dnsSubdomain = matching(
  `(?=.{1,253}$)${SUBDOMAIN}`,
  "a valid name",
  "Use at most 253 lower-case letters, digits, and inner hyphens and dots.",
);

export const labelKey = matching(
  `((?=[^/]{1,253}/)${SUBDOMAIN}/)?${NAME}`,
  "a valid key",
  "Use an optional prefix such as example.com/, then at most 63 letters, digits, and inner hyphens, underscores and dots.",
);

export const labelValue = scalarText(
  matching(
    `(${NAME})?`,
    "a valid label value",
    "Use at most 63 letters, digits, and inner hyphens, underscores and dots.",
  ),
);

export const labels = z.record(labelKey, labelValue);

export const annotations = z.record(labelKey, scalarText());

/** A key of a ConfigMap or Secret, which is also a file's name. */
export const dataKey = matching(
  "(?!\\.\\.|\\.$)[-\\w.]{1,253}",
  "a valid file name",
  "Use letters, digits, hyphens, underscores and dots.",
);

export const absolutePath = matching("/.*", "an absolute path", "Start it with /.");

/** As Go writes one. */
export const duration = matching(
  "0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|ms|s|m|h))+",
  "a duration",
  "Write it as 90s, 5m or 1h30m.",
);

export const port = z.int().min(1).max(65535);

export const generation = z.int().min(1);

/** The generation of a credential that has never been rotated. */
export const FIRST_GENERATION = 1;

export const generationArg = generation.default(FIRST_GENERATION);

/** A number of pods, or a share of them such as "25%". */
export const podCount = z.union([z.int().min(0), matching("(100|[1-9]?[0-9])%", "a percentage", 'Write it as "25%".')]);
