import type { ChartChange } from "../findings/charts";
import type { Report } from "../report";
import { diffOf } from "./field-diffs";
import type { Section } from "./layout";
import { acrossClusters, code, shortList } from "./text";

function summaryOf({ before, after, filesChanged, uninstalls }: ChartChange): string {
  if (!after) return uninstalls ? "**uninstalled**" : "leaves the stack, and stays installed";
  if (!before) return `installs version ${code(after.version)} of ${code(after.chart)}`;
  const parts = [
    uninstalls && "**uninstalled and installed anew**",
    before.chart !== after.chart && `chart ${code(before.chart)} → ${code(after.chart)}`,
    before.version !== after.version && `version ${code(before.version)} → ${code(after.version)}`,
    filesChanged && "the chart's files change",
  ];
  return parts.filter(Boolean).join(", ") || `stays at version ${code(after.version)}`;
}

/** Only an offline review can open a chart: the engine hides a list of values that holds a secret. */
function unseenNote({ charts, mode }: Report): string | undefined {
  const unseen = [...new Set(charts.filter(({ seen }) => !seen).map(({ object }) => object))];
  if (unseen.length === 0) return undefined;
  const flags = mode === "live" ? "`--base` with `--charts`" : "`--charts`";
  return `**Not seen:** the objects, restarts and rights inside ${shortList(unseen)}. ${flags} looks inside.`;
}

export function chartsSection(report: Report): Section {
  const items = acrossClusters(report.charts, ({ cluster: _, ...change }) => change).map(([change, clusters]) => {
    const heading = `${code(change.object)} on ${shortList(clusters)}: ${summaryOf(change)}`;
    return change.fields.length > 0 ? `${heading}\n\n${diffOf(change.fields)}` : heading;
  });
  return { title: "Charts", lead: unseenNote(report), items, spaced: true };
}
