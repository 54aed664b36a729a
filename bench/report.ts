import { cpus, totalmem } from "node:os";
import { row, tableHead } from "../cli/review/markdown/text";
import type { GroupsResult } from "./groups";
import type { LiveResult } from "./live";
import { COMMANDS, type Cost, type OfflineResult } from "./offline";

export const SIZES = { dev: 3, large: 100, largest: 1000 } as const;

export interface Results {
  readonly offline: readonly OfflineResult[];
  /** Seconds for `SIZES.large` clusters. */
  readonly helm: number | undefined;
  readonly live: readonly LiveResult[];
  readonly groups?: GroupsResult;
  /** Seconds for 4 sites and for 16. */
  readonly liveGroups?: readonly [number, number];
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

function ratios({ offline, helm, live, groups, liveGroups }: Results): string[][] {
  const [large, dev] = [offline.find(({ size }) => size === SIZES.large), live.find(({ size }) => size === SIZES.dev)];
  const times = (one: number, other: number): string => `${(one / other).toFixed(2)} times`;
  const cost = (each: Cost): string => `${seconds(each.seconds)}, ${mebibytes(each.kibibytes)}`;
  const rows: string[][] = [];
  if (large && helm)
    rows.push([
      "`helm template` against `render`, 100 clusters",
      `${times(helm, large.render.seconds)}; Helm took ${seconds(helm)}`,
    ]);
  if (dev) rows.push(["No-op `preview` of `dev` against a bare program", times(dev.preview, dev.barePreview)]);
  if (liveGroups) {
    const [few, many] = liveGroups;
    rows.push([
      "First `flotilla up` of 16 sites against 4, in groups of 4",
      `${times(many, few)}: ${seconds(many)} against ${seconds(few)}`,
    ]);
  }
  if (groups) {
    const [small, big] = groups.start;
    const start = `${times(big.seconds, small.seconds)} the time and ${times(big.kibibytes, small.kibibytes)} the memory: ${cost(big)}`;
    rows.push(
      ["The program's start in a group of 10, in a fleet of 1,000 against one of 20", start],
      ["Stacks that run after a change to one site of 1,000", String(groups.stacksRun.length)],
      ["`check` of 1,000 sites in groups", cost(groups.check)],
      ["`review` of 1,000 sites in groups", cost(groups.review)],
    );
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
    ...table(["Measure", "Figure"], ratios(results)),
    ...table(["Clusters", "Objects", ...COMMANDS.map((command) => `\`${command}\``)], offline),
    ...table(["Live clusters", ...times, "Memory per provider", "Memory in all", "State"], live),
  ].join("\n\n");
}
