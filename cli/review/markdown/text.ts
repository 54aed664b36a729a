/**
 * Whatever does not come from our own source goes into a report as code, inline or fenced. There GitHub renders no
 * Markdown or HTML, follows no link and notifies no @mention.
 */
import { groupBy } from "../../../components/common";

/** Beyond this, a list in a table or heading says how many more there are. */
const LISTED = 8;
const LINE_LENGTH = 400;

/** Spells out what could end a line, move a terminal's cursor or reorder text. */
function visible(line: string): string {
  return line.replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

function clipped(line: string): string {
  return line.length > LINE_LENGTH ? `${[...line.slice(0, LINE_LENGTH)].slice(0, -1).join("")}…` : line;
}

/** More backticks than any run in the text, so that the text cannot close them. */
function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function code(text: string): string {
  const line = clipped(visible(text)) || " ";
  const ticks = ticksAround(line, 1);
  const pad = /^[` ]|[` ]$/.test(line) && /[^ ]/.test(line) ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

/** At most `most` lines of the text. */
export function fenced(language: string, text: string, most = Number.POSITIVE_INFINITY): string {
  const lines = text.split("\n");
  const rest = lines.length > most ? [`… and ${lines.length - most} more lines`] : [];
  const body = [...lines.slice(0, most).map((line) => clipped(visible(line))), ...rest].join("\n");
  const ticks = ticksAround(body, 3);
  return `${ticks}${language}\n${body}\n${ticks}`;
}

export function codeList(texts: readonly string[]): string {
  return texts.map(code).join(", ");
}

export function shortList(texts: readonly string[]): string {
  const rest = texts.length > LISTED ? ` and ${texts.length - LISTED} more` : "";
  return `${codeList(texts.slice(0, LISTED))}${rest}`;
}

/** A pipe ends a table's cell even within code. */
export function row(cells: readonly (string | number)[]): string {
  return `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
}

export function tableHead(titles: readonly string[]): string {
  return `${row(titles)}\n|${"---|".repeat(titles.length)}`;
}

/** Each distinct finding once, with the clusters that it holds for. `sameness` gives the parts that must be equal. */
export function acrossClusters<T extends { readonly cluster: string }>(
  findings: readonly T[],
  sameness: (finding: T) => unknown,
): [finding: T, clusters: string[]][] {
  const groups = groupBy(findings, (finding) => JSON.stringify(sameness(finding)));
  return Array.from(groups.values(), (group) => [group[0], [...new Set(group.map(({ cluster }) => cluster))]]);
}
