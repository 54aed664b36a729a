import { CHECKSUM_PREFIX, placeholder } from "../../../components/common";
import type { RecordedResource } from "../../../fleet/recording/recording";
import { type Difference, differences } from "../../differences";

/** In a live comparison, these replace a value that the engine hides or does not know yet. */
export const SECRET = "[secret]";
export const UNKNOWN = "[known after up]";

export interface FieldChange extends Difference {
  /** Why both values are left out. A checksum tells a reader nothing, and would make equal changes look different. */
  readonly hidden?: "secret" | "checksum";
}

/** Reads a path as Pulumi writes one: `a.b[0]["c.d"]`. Indexes become text. */
export function parsePath(text: string): string[] {
  return Array.from(text.matchAll(/"([^"]*)"|[^.[\]"]+/g), ([bare, quoted]) => quoted ?? bare);
}

function hiddenAs({ inputs }: RecordedResource, { path, before, after }: FieldChange): FieldChange["hidden"] {
  // All of a Secret's data is hidden, including the text around a placeholder.
  if (inputs.kind === "Secret" && (path[0] === "data" || path[0] === "stringData")) return "secret";
  if (String(path.at(-1)).startsWith(CHECKSUM_PREFIX)) return "checksum";
  const standsIn = (value: unknown): boolean =>
    typeof value === "string" && (value === SECRET || value.startsWith(placeholder()));
  return standsIn(before) || standsIn(after) ? "secret" : undefined;
}

/** The inputs that differ, with no secret among the values. */
export function diffFields(before: RecordedResource, after: RecordedResource): FieldChange[] {
  return differences(before.inputs, after.inputs).map((field) => {
    const hidden = hiddenAs(after, field);
    return hidden ? { path: field.path, hidden } : field;
  });
}
