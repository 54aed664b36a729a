import { join } from "node:path";
import { describeRequirement, groupBy, type Requirement } from "../../components/common";
import { loadStack } from "../../fleet/plan";
import { sourcesFromFile } from "../../fleet/stack/sources";
import type { Stack } from "../../fleet/stack/stack";
import { devicePluginFeature } from "../../fleet/wiring/device-plugin";
import type { Feature } from "../../fleet/wiring/feature";
import { kiloFeature } from "../../fleet/wiring/kilo";
import { kueueFeature } from "../../fleet/wiring/kueue";
import { nodeAgentFeature } from "../../fleet/wiring/node-agent";
import { novaSchedulerFeature } from "../../fleet/wiring/nova-scheduler";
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
      groupBy(feature.requirements(stack, cluster).filter(mustExist), ({ reason }) => reason),
      ([reason, requirements]) => [cluster.role, requirements.map(nameOf).join(", "), reason],
    ),
  );
}

export function requirementTables(): string {
  const [direct, ocm] = [exampleIn("direct"), exampleIn("ocm")];
  const inDirect = rowsOf(kueueFeature, direct);
  const rows = {
    "The device plugin": rowsOf(devicePluginFeature, direct),
    Kilo: rowsOf(kiloFeature, direct),
    Kueue: inDirect,
    "Kueue in `ocm` mode, besides": rowsOf(kueueFeature, ocm).filter(
      (row) => !inDirect.some((other) => other.join() === row.join()),
    ),
    "The node agent": rowsOf(nodeAgentFeature, direct),
    "The Nova scheduler": rowsOf(novaSchedulerFeature, direct),
  };
  return Object.entries(rows)
    .map(
      ([heading, each]) =>
        `### ${heading}\n\n${each.length > 0 ? table(["On the", "Required", "Why"], each) : "Nothing beyond its nodes and what its pods name."}`,
    )
    .join("\n\n");
}
