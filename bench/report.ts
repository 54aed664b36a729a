import { cpus, totalmem } from "node:os";
import { row, tableHead } from "../cli/review/markdown/text";
import type { LiveResult } from "./live";
import { COMMANDS, type OfflineResult } from "./offline";

/** The sizes at which the goals are stated. */
export const SIZES = { dev: 3, large: 100, largest: 1000 } as const;

export interface Results {
  readonly offline: readonly OfflineResult[];
  /** Seconds for `SIZES.large` clusters. */
  readonly helm: number | undefined;
  readonly live: readonly LiveResult[];
}

function seconds(value: number): string {
  return `${value.toFixed(value < 10 ? 2 : 1)} s`;
}

function mebibytes(kibibytes: number): string {
  return `${Math.round(kibibytes / 1024).toLocaleString("en")} MiB`;
}

/** Nothing if there are no rows. */
function table(titles: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const lines = rows.map((cells) => row(cells.map((cell) => cell.toLocaleString("en"))));
  return lines.length > 0 ? [[tableHead(titles), ...lines].join("\n")] : [];
}

function goals({ offline, helm, live }: Results): string[][] {
  const [large, largest] = [SIZES.large, SIZES.largest].map((size) => offline.find((each) => each.size === size));
  const dev = live.find(({ size }) => size === SIZES.dev);
  const rows: string[][] = [];
  const add = (measure: string, goal: string, measured: string, met: boolean): void =>
    void rows.push([measure, goal, measured, met ? "yes" : "no"]);
  if (large && helm) {
    const ratio = helm / large.render.seconds;
    const measured = `${ratio.toFixed(2)} times; Helm took ${seconds(helm)}`;
    add("`render` against `helm template`, 100 clusters", "at least 3 times faster", measured, ratio >= 3);
  }
  for (const command of COMMANDS) {
    if (!large || !largest) break;
    const [ratio, { kibibytes }] = [largest[command].seconds / large[command].seconds, largest[command]];
    const measured = `${ratio.toFixed(1)} times, ${mebibytes(kibibytes)}`;
    const met = ratio <= 12 && kibibytes < 2 * 1024 ** 2;
    add(`\`${command}\` from 100 to 1,000 clusters`, "at most 12 times the time, under 2 GiB", measured, met);
  }
  if (dev) {
    const ratio = dev.preview / dev.barePreview;
    const measured = `${ratio.toFixed(2)} times`;
    add("No-op `preview` of `dev` against a bare program", "at most 1.3 times", measured, ratio <= 1.3);
  }
  return rows;
}

export function report(results: Results): string {
  const machine = `${cpus().length} cores (${cpus()[0]?.model.trim()}), ${Math.round(totalmem() / 1024 ** 3)} GiB`;
  const offline = results.offline.map((each) => [
    each.size,
    each.objects,
    ...COMMANDS.map((command) => `${seconds(each[command].seconds)}, ${mebibytes(each[command].kibibytes)}`),
  ]);
  const live = results.live.map(({ size, up, preview, barePreview, memory, stateKibibytes }) => [
    size,
    ...[up, preview, barePreview].map(seconds),
    ...[memory.providers / size, memory.all].map(mebibytes),
    `${(stateKibibytes / 1024).toFixed(1)} MiB`,
  ]);
  const times = ["First `up`", "No-op `preview`", "Bare `preview`"];
  return [
    `Measured on ${machine}, Node ${process.versions.node}.`,
    ...table(["Measure", "Goal", "Measured", "Met"], goals(results)),
    ...table(["Clusters", "Objects", ...COMMANDS.map((command) => `\`${command}\``)], offline),
    ...table(["Live clusters", ...times, "Memory per provider", "Memory in all", "State"], live),
  ].join("\n\n");
}
