/** Judges a value as oslo.config's types do. */
import { isIP } from "node:net";
import { stripped } from "../ini";
import type { Format } from "./table";

const DIGITS = String.raw`\d+(_\d+)*`;
const INTEGER = new RegExp(`^[-+]?${DIGITS}$`);
const NUMBER = new RegExp(String.raw`^[-+]?(${DIGITS}(\.(${DIGITS})?)?|\.${DIGITS})(e[-+]?${DIGITS})?$`, "i");
const HOST_NAME = /^((?!-)[-a-z\d]{1,63}(?<!-)\.)*(?!\d+\.?$)(?!-)[-a-z\d]{1,63}(?<!-)\.?$/i;
const URL_WITH_HOST = /^[a-z][-+.a-z\d]*:\/\/([^/?#@\s]*@)?([-.\w]+|\[[\da-f:.]+\])(:\d{1,5})?([/?#]\S*)?$/i;

/** The test of each type, and what it wants in words. */
const TYPES: Partial<Record<Format["type"], readonly [(text: string) => boolean, string]>> = {
  boolean: [(text) => /^(true|false|[01]|on|off|yes|no)$/i.test(text), "true or false"],
  integer: [(text) => INTEGER.test(stripped(text)), "a whole number"],
  number: [(text) => NUMBER.test(stripped(text)), "a number"],
  host: [(text) => isIP(text) !== 0 || HOST_NAME.test(text), "a host name or an IP address"],
  url: [(text) => URL_WITH_HOST.test(text), "a URL with a scheme and a host"],
};

export function isTrue(text: string | undefined): boolean {
  return /^(true|1|on|yes)$/i.test(text ?? "");
}

export function toNumber(text: string | undefined): number {
  return Number(text?.replaceAll("_", ""));
}

/** The items of a `list`. */
export function itemsOf(text: string): string[] {
  const list = stripped(text).replace(/,+$/, "");
  return list === "" ? [] : list.split(",").map(stripped);
}

export interface Fault {
  readonly code: "wrong-type" | "invalid-value";
  readonly fix: string;
}

function faultOfItem({ type, min, max, choices, anyCase, pattern }: Format, text: string): Fault | undefined {
  const invalid = (fix: string): Fault => ({ code: "invalid-value", fix });
  const [fits, wanted] = TYPES[type] ?? [];
  if (fits && !fits(text)) return { code: "wrong-type", fix: `Write it as ${wanted}.` };
  if (min !== undefined && toNumber(text) < min) return invalid(`It must be at least ${min}.`);
  if (max !== undefined && toNumber(text) > max) return invalid(`It must be at most ${max}.`);
  if (pattern && !pattern.test(text)) return invalid(`It must match ${pattern.source}`);
  if (!choices || choices.some((each) => (anyCase ? each.toLowerCase() === text.toLowerCase() : each === text)))
    return undefined;
  return invalid(`Use one of: ${choices.filter(Boolean).join(", ")}.`);
}

/** Why oslo.config would not take one line's value, in words that do not quote it. */
export function faultOfValue(format: Format, text: string): Fault | undefined {
  return (format.type === "list" ? itemsOf(text) : [text]).map((item) => faultOfItem(format, item)).find(Boolean);
}
