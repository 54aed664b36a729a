import { CST, Lexer } from "yaml";
import { isPlainObject, mapValues, type PlainObject } from "../../components/common";
import { BLANK } from "./marks";

const KIB = 1024;

/** Each is some ten times what a fleet of 1,000 clusters needs. */
export const LIMITS = {
  /** Of one file, and of its text once aliases are expanded. */
  bytes: 16 * KIB * KIB,
  /** Levels of maps and lists. */
  depth: 100,
  /** Keys and values, once aliases or profiles are expanded. */
  values: 2_000_000,
  /** Files in one chain of `extends`, besides the stack's own. */
  extends: 100,
} as const;

export const MOST_VALUES = `${LIMITS.values.toLocaleString("en")} values`;

/** Counts by YAML's punctuation, which needs no memory. Parsing so many values can take more than Node has. */
export function hasTooManyValues(text: string): boolean {
  if (text.length <= LIMITS.values) return false;
  // Counts both the separators and the starts of values, since either count is too low for some files.
  let [values, starts, previous, inPair] = [0, 0, "", false];
  for (const lexeme of new Lexer().lex(text)) {
    const sign = previous === CST.SCALAR ? "" : lexeme;
    if (sign === ":") values += 2;
    // A pair has been counted at its colon.
    if (sign === "-" || sign === "?" || (sign === "," && !inPair)) values += 1;
    if (sign === ":" || sign === ",") inPair = sign === ":";
    if (sign === CST.SCALAR || /^["'*[{]/.test(sign)) starts += 1;
    if (Math.max(values, starts) > LIMITS.values) return true;
    previous = lexeme;
  }
  return false;
}

/** Pulumi hands all config over in one environment variable, which Linux limits to this many bytes. */
export const ENGINE_BYTES = 128 * KIB;

/** The variable's name, and what Pulumi.yaml adds to each stack's config. */
const ENGINE_OVERHEAD = 80;

/** Go escapes these as \uXXXX. */
function goJson(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, "\\u0000");
}

/** Ciphertext is base64, so its secret is about three quarters as long. */
function asDecrypted(value: unknown): unknown {
  if (value === BLANK) return null;
  if (Array.isArray(value)) return value.map(asDecrypted);
  if (!isPlainObject(value)) return value;
  return typeof value.secure === "string" ? value.secure.slice(value.secure.length / 4) : mapValues(value, asDecrypted);
}

/** The size of that variable for a stack file's `config:`. It is an estimate where there are secrets. */
export function engineBytes(config: PlainObject): number {
  const entries = Object.entries(config).map(([key, value]) => {
    const plain = asDecrypted(value) ?? "";
    return [key.replace(":", ":config:"), typeof plain === "string" ? plain : goJson(plain)];
  });
  return ENGINE_OVERHEAD + Buffer.byteLength(goJson(Object.fromEntries(entries)));
}
