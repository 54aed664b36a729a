import { RECORDING_VERSION, type RecordedResource, type Recording } from "../../../fleet/recording/recording";
import type { FieldChange } from "./fields";

/** What the engine does to one resource. */
export interface Step {
  readonly op: "same" | "create" | "update" | "replace" | "delete";
  readonly before?: RecordedResource;
  readonly after?: RecordedResource;
  /** The inputs that differ, if the resource is on both sides. */
  readonly fields: readonly FieldChange[];
}

/** A cluster that a live comparison leaves out, because the preflight could not check it. */
export interface Skipped {
  readonly id: string;
  readonly cluster: string;
  readonly cause: string;
  /** Set if the user has left it out, with `--exclude`. */
  readonly excluded?: true;
}

/** Two states of a fleet and the steps between them, whether predicted offline or read from the engine. */
export interface Comparison {
  readonly stack: string;
  /** The ref or file, as the user gave it. A live comparison has none. */
  readonly base?: string;
  readonly before: Recording;
  readonly after: Recording;
  readonly steps: readonly Step[];
  /** The differences between Pulumi's state and the objects in the clusters. */
  readonly drift: readonly Step[];
  readonly skipped?: readonly Skipped[];
  /** The parts of the project's own program that differ. If there is any, the steps may be incomplete. */
  readonly programChanges?: readonly string[];
  /** Set if each side was recorded by another package of Flotilla. */
  readonly versions?: { readonly before: string; readonly after: string };
  readonly warnings: readonly string[];
  /** If there is any error, the steps are incomplete. */
  readonly errors: readonly string[];
}

/** The old side of an offline comparison. */
export interface Base extends Partial<Pick<Comparison, "programChanges" | "versions" | "warnings">> {
  readonly recording: Recording;
}

export function emptyRecording(stack: string): Recording {
  return { version: RECORDING_VERSION, stack, clusters: [], resources: [] };
}

export function failedComparison(stack: string, base: string | undefined, errors: readonly string[]): Comparison {
  const nothing = emptyRecording(stack);
  return { stack, base, before: nothing, after: nothing, steps: [], drift: [], warnings: [], errors };
}

/** The resource as it will be, or as it was if it is deleted. */
export function subjectOf({ before, after }: Step): RecordedResource {
  return (after ?? before) as RecordedResource;
}

export function isPassword({ type }: RecordedResource): boolean {
  return type === "random:index/randomPassword:RandomPassword";
}
