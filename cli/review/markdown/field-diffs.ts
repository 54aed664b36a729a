import { structuredPatch } from "diff";
import { stringify } from "yaml";
import { canonical, formatPath } from "../../../components/common";
import type { FieldChange } from "../compare/fields";
import { acrossClusters, code, fenced, shortList } from "./text";

const LINES_PER_OBJECT = 120;
const CONTEXT_LINES = 2;
/** Bounds the time that two large, unrelated texts can take. */
const MOST_EDITS = 500;

function textOf(value: unknown): string {
  if (value === undefined) return "";
  // Each line is shown as it is; other values are YAML, so that "1" and 1 differ.
  if (typeof value === "string" && value.includes("\n")) return value.endsWith("\n") ? value : `${value}\n`;
  return stringify(canonical(value), { lineWidth: 0, aliasDuplicateObjects: false });
}

function linesOf({ path, before, after, hidden }: FieldChange): string[] {
  const heading = `@@ ${formatPath(path)}`;
  if (hidden) return [`${heading} changes${hidden === "secret" ? " (not shown)" : ""}`];
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", textOf(before), textOf(after), "", "", options);
  if (!patch) return [`${heading} changes in over ${MOST_EDITS} lines`];
  const hunks = patch.hunks.map(({ lines }) => lines.map((line) => `${line[0]} ${line.slice(1)}`).join("\n"));
  return [heading, hunks.join("\n  …\n")];
}

export function diffOf(fields: readonly FieldChange[]): string {
  return fenced("diff", fields.flatMap(linesOf).join("\n"), LINES_PER_OBJECT);
}

/** A diff for each object, and just one where it is the same on several clusters. */
export function fieldDiffs(
  findings: readonly { readonly cluster: string; readonly object: string; readonly fields: readonly FieldChange[] }[],
): string[] {
  const differing = findings.filter(({ fields }) => fields.length > 0);
  return acrossClusters(differing, ({ object, fields }) => [object, fields]).map(
    ([{ object, fields }, clusters]) => `${code(object)} on ${shortList(clusters)}\n\n${diffOf(fields)}`,
  );
}
