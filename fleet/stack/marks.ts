/** What stands in a layer's data in place of a plain value. Marks merge like scalars, so an overridden one is forgotten. */
import type { ErrorCode } from "../../components/common";

/** A value that cannot be used. */
export class Fault {
  constructor(
    readonly cause: string,
    readonly fix: string,
    readonly code: ErrorCode = "unreadable-file",
  ) {}
}

/** A number or boolean that does not print as it was typed, such as `1.10` or `True`. Only the schema knows if that matters. */
export class Respelt {
  constructor(
    readonly typed: string,
    readonly value: number | boolean,
  ) {}

  toJSON(): number | boolean {
    return this.value;
  }
}

/** A key with nothing after its colon. YAML reads that as `null`, which is seldom what was meant. */
export const BLANK = Symbol("blank");

export const NO_VALUE = new Fault(
  "This has no value, so it sets nothing. A # after a space starts a comment.",
  'Give it a value, such as "" for empty text. Or write null, or delete the line.',
);

/** A `null` that has removed an inherited value. */
export const REMOVED = Symbol("removed");

/** Text from a cluster's `vars` that could also be a number or a boolean. Only the schema knows which is wanted. */
export class Filled {
  private constructor(
    readonly text: string,
    readonly value: number | boolean,
  ) {}

  /** A spreadsheet writes `TRUE`, and may pad a number with zeros. */
  static from(text: string): Filled | string {
    if (/^(true|false)$/i.test(text)) return new Filled(text, text.toLowerCase() === "true");
    return /^-?\d{1,15}(\.\d+)?$/.test(text) ? new Filled(text, Number(text)) : text;
  }
}
