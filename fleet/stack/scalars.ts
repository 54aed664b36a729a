/** Unquoted values, read as Pulumi's YAML library reads them. That is neither YAML 1.1 nor 1.2: `010` is 8, but `yes` is text. */
import { BLANK, Fault, Respelt } from "./marks";

const NULL = /^(~|null|Null|NULL)$/;
const BOOLEAN = /^(true|True|TRUE|false|False|FALSE)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const RADIX = /^[-+]?(0x[0-9a-f]+|0o[0-7]+|0b[01]+)$/i;
const OCTAL = /^[-+]?0[0-7]+$/;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const TIME = "\\d\\d?:\\d\\d?:\\d\\d?(\\.\\d+)?";
const TIMESTAMP = new RegExp(`^\\d{4}-\\d\\d?-\\d\\d?([Tt]${TIME}(Z|[-+]\\d\\d:\\d\\d)| +${TIME})?$`);

/** What Pulumi makes of an unquoted date, in the program and in the file that `pulumi config set` writes back. */
export const REWRITTEN_DATE = new RegExp(`^\\d{4}-\\d\\d-\\d\\d ${TIME} [-+]\\d{4} \\S+$`);

export const DATE = new Fault(
  "Pulumi reads an unquoted date as a time, and rewrites it: 2025-01-02 becomes 2025-01-02 00:00:00 +0000 UTC.",
  "Write the date as you meant it, in quotes.",
  "wrong-type",
);

export const INFINITE = new Fault(
  "Pulumi cannot hold an infinite or undefined number.",
  "Put it in quotes.",
  "wrong-type",
);

function numberOf(typed: string): number | undefined {
  if (!/^([-+]|\.?\d)/.test(typed)) return undefined;
  const digits = typed.replaceAll("_", "");
  const radix = OCTAL.test(digits) ? digits.replace("0", "0o") : digits;
  if (RADIX.test(radix)) {
    const size = Number(radix.replace(/^[-+]/, ""));
    if (size < 2 ** 64) return radix.startsWith("-") ? 0 - size : size;
  }
  // Adding 0 makes 0 of -0.
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : undefined;
}

/** True for `010`, which is 8. */
export function isOctal({ typed, value }: Respelt): boolean {
  return OCTAL.test(typed.replaceAll("_", "")) && Math.abs(Number(value)) > 7;
}

/** A plain value, or a mark. */
export function readScalar(typed: string): unknown {
  if (typed === "") return BLANK;
  if (NULL.test(typed)) return null;
  if (NOT_FINITE.test(typed)) return INFINITE;
  if (TIMESTAMP.test(typed)) return DATE;
  const value = BOOLEAN.test(typed) ? typed.toLowerCase() === "true" : numberOf(typed);
  if (value === undefined) return typed;
  return String(value) === typed ? value : new Respelt(typed, value);
}

const OLD_BOOLEAN = /^(?:(y|Y|yes|Yes|YES|on|On|ON)|n|N|no|No|NO|off|Off|OFF)$/;

/** As kubectl and Helm read it. Their library is older than Pulumi's: `yes` and `off` are booleans, and a date is text. */
export function readKubernetesScalar(typed: string): unknown {
  const word = OLD_BOOLEAN.exec(typed);
  if (word) return word[1] !== undefined;
  const value = readScalar(typed);
  if (value instanceof Respelt) return value.value;
  if (value === INFINITE) return Number.NaN;
  return value === BLANK ? null : value === DATE ? typed : value;
}
