/** Pieces of the CEL in which an admission policy is written. */
import type Big from "big.js";
import { KUEUE_GROUP } from "../frameworks";

export const QUEUE_LABEL = `${KUEUE_GROUP}/queue-name`;
export const PRIORITY_LABEL = `${KUEUE_GROUP}/priority-class`;

/** JSON's texts and lists of texts are valid CEL. */
export function literal(value: string | readonly string[]): string {
  return JSON.stringify(value);
}

export function double(amount: Big): string {
  const digits = amount.toFixed();
  return digits.includes(".") ? digits : `${digits}.0`;
}

export function listOf(items: readonly string[]): string {
  return `[${items.join(", ")}]`;
}

/** The value of one of the Job's labels, or an empty text. */
export function jobLabel(key: string): string {
  return `object.metadata.?labels[?${literal(key)}].orValue("")`;
}

/** The LocalQueue that the Job names, as `namespace/name`. Kueue has by now filled in a namespace's default. */
export const JOB_ADDRESS = `request.namespace + "/" + ${jobLabel(QUEUE_LABEL)}`;

export interface Variable {
  readonly name: string;
  readonly expression: string;
}

/** Unless `expression` holds, the submitter gets the message. */
export interface Validation {
  readonly expression: string;
  readonly messageExpression: string;
}

/** What one policy says of Jobs as they are submitted. */
export interface Policy {
  /** Follows `flotilla-` in its name. */
  readonly name: string;
  readonly action: "Deny" | "Warn";
  readonly namespaces: readonly string[];
  /** Narrows it further. */
  readonly condition?: string;
  readonly variables: readonly Variable[];
  readonly validations: readonly Validation[];
}
