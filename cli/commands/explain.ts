import type { Command } from "commander";
import { Document, isScalar, type Node } from "yaml";
import { formatPath } from "../../components/common";
import { loadStack } from "../../fleet/plan";
import { explain, type Setting } from "../../fleet/stack/explain";
import type { Origin } from "../../fleet/stack/settings";
import { sourcesFromFile } from "../../fleet/stack/sources";
import { clusterNamed, type StackOptions, stackFileOf, withStackOptions } from "../stack-option";

/** Comments line up at the longest line that is no longer than this. */
const WIDEST_ALIGNED = 64;
/** Marks where our own comments start. It cannot occur in a value, where YAML would escape it. */
const GAP = "\0";

function describeOrigin({ place = "", profile }: Origin): string {
  const line = place.replace(/:\d+$/, "");
  return profile === undefined ? line : `${line} (profile ${profile})`;
}

function describeOrigins({ origins }: Setting): string {
  const [winner = "default", ...overridden] = origins.map(describeOrigin);
  return overridden.length > 0 ? `${winner}, over ${overridden.join(", ")}` : winner;
}

/** YAML that can be pasted back into a stack file, with each origin as a comment. */
function toYaml(settings: readonly Setting[]): string {
  const document = new Document({}, { compat: "yaml-1.1" });
  for (const setting of settings) {
    const node: Node = document.createNode(setting.value, { flow: true });
    node.comment = `${GAP}${describeOrigins(setting)}`;
    if (isScalar(node) && String(node.value).includes("\n")) node.type = "BLOCK_LITERAL";
    document.setIn(setting.path, node);
  }
  const lines = document
    .toString({ lineWidth: 0, flowCollectionPadding: false })
    .split("\n")
    .map((line) => line.split(` #${GAP}`));
  const lengths = lines.map(([code = ""]) => code.length).filter((length) => length <= WIDEST_ALIGNED);
  const width = lengths.reduce((most, length) => Math.max(most, length), 0);
  return lines.map(([code = "", comment]) => (comment ? `${code.padEnd(width)}  # ${comment}` : code)).join("\n");
}

function toJson(settings: readonly Setting[]): string {
  const entries = settings.map(({ path, value, origins }) => ({
    path: formatPath(path),
    value,
    origins: origins.map((origin) => ({ place: origin.place, path: formatPath(origin.path) })),
  }));
  return `${JSON.stringify(entries, null, 2)}\n`;
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("explain"))
    .description("print a cluster's merged settings, and where each came from")
    .argument("<cluster>", "its name in the stack")
    .option("--json", "print a list of settings, each with its path, value and origins")
    .action((name: string, options: StackOptions & { json?: boolean }) => {
      const { settings, stack } = loadStack(sourcesFromFile(stackFileOf(options)));
      process.stdout.write((options.json ? toJson : toYaml)(explain(settings, clusterNamed(stack, name))));
    });
}
