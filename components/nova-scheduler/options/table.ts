/** The form in which the tables state nova's options. They follow the libraries that each release pins. */
import type { Release } from "../releases";

/** What oslo.config asks of a value. For a list, it asks it of each item. */
export interface Format {
  /** A `list` is one line with commas, and a `multi` one line for each item. */
  readonly type: "boolean" | "integer" | "number" | "text" | "host" | "url" | "list" | "multi";
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly string[];
  readonly anyCase?: boolean;
  readonly pattern?: RegExp;
}

export interface Lifetime {
  /** The first release that has it. */
  readonly since?: Release;
  /** The first release that lacks it. */
  readonly until?: Release;
}

/** Options that are alike. One whose format has changed is in a row for each format. */
export interface Row extends Format, Lifetime {
  /** Separated by spaces. */
  readonly names: string;
}

/** By section. */
export type Table = Readonly<Record<string, readonly Row[]>>;

export function words(text: string): string[] {
  return text.split(/\s+/);
}
