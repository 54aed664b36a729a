import { join } from "node:path";
import { describeRequirement, groupBy, type Requirement } from "../../components/common";
import { FEATURES } from "../../fleet/features";
import type { Feature } from "../../fleet/features/feature";
import type { Stack } from "../../fleet/model";
import { loadStack } from "../../fleet/plan";
import { sourcesFromFile } from "../../fleet/stack/sources";
import { code, table } from "./markdown";

function exampleIn(mode: string): Stack {
  const sources = sourcesFromFile(join(__dirname, "requirements.yaml"));
  const layers = [...sources.layers, { data: { kueue: { mode } }, placeOf: () => undefined }];
  return loadStack({ ...sources, layers }).stack;
}

function nameOf(requirement: Requirement): string {
  const keys = requirement.type === "object" ? (requirement.keys ?? []) : [];
  const notes = [
    ...(keys.length > 0 ? [`with ${keys.map(code).join(", ")}`] : []),
    ...(requirement.optional ? ["a warning if missing"] : []),
  ];
  return `${code(describeRequirement(requirement))}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** The others only say how an object must look if it is there. */
function mustExist(requirement: Requirement): boolean {
  return requirement.type === "api" || !requirement.ifPresent;
}

/** One row for each role and reason. */
function rowsOf(feature: Feature, stack: Stack): string[][] {
  return stack.clusters.flatMap((cluster) =>
    Array.from(
      groupBy(feature.requirements?.(stack, cluster).filter(mustExist) ?? [], ({ reason }) => reason),
      ([reason, requirements]) => [cluster.role, requirements.map(nameOf).join(", "), reason],
    ),
  );
}

export function requirementTables(): string {
  const [direct, ocm] = [exampleIn("direct"), exampleIn("ocm")];
  const section = (heading: string, rows: string[][]): string =>
    `### ${heading}\n\n${rows.length > 0 ? table(["On the", "Required", "Why"], rows) : "Nothing beyond its nodes and what its pods name."}`;
  return FEATURES.flatMap((feature) => {
    const rows = rowsOf(feature, direct);
    const besides = rowsOf(feature, ocm).filter((row) => !rows.some((other) => other.join() === row.join()));
    return [
      section(feature.title, rows),
      ...(besides.length > 0 ? [section(`${feature.title} in \`ocm\` mode, besides`, besides)] : []),
    ];
  }).join("\n\n");
}
