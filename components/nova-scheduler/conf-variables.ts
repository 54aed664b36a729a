/** Follows the `$variables` in `conf`, as oslo.config will. */
import { type Conf, type Entry, findEntry } from "./conf";
import { joinPieces, type Piece, piecesOf, type Setting } from "./ini";
import { isTrue, itemsOf, type Option, optionMeant, toNumber } from "./options";

type Line = Setting["lines"][number];

/** Text, or an option whose value only the pod knows. */
export type Part = string | Option;

export interface Expanded {
  readonly parts: readonly Part[];
  readonly fault?: { readonly unknown: string; readonly section: string } | "cycle";
}

/** The defaults that paths are built on. Nova's own `state_path` is the folder of its code, where no volume can go. */
const DEFAULT_LINES: Readonly<Record<string, Line>> = {
  "DEFAULT.state_path": "/var/lib/nova",
  "DEFAULT.instances_path": { template: "$state_path/instances" },
};

export function knownText({ parts, fault }: Expanded): string | undefined {
  return !fault && parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

/** A variable gives the value after its type has read it, as Python prints that. */
function printed({ type }: Option, text: string): string {
  if (type === "boolean") return isTrue(text) ? "True" : "False";
  if (type !== "integer" && type !== "number") return text;
  const value = toNumber(text);
  return type === "number" && Number.isInteger(value) ? value.toFixed(1) : String(value);
}

function expandOption(conf: Conf, option: Option, trail: readonly string[]): Expanded {
  if (trail.includes(option.name)) return { parts: [], fault: "cycle" };
  const line = findEntry(conf, option.name)?.lines.at(-1) ?? DEFAULT_LINES[option.name];
  if (line === undefined) return { parts: [option] };
  const expanded = expand(conf, option, line, trail);
  if (expanded.fault) return expanded;
  if (option.type === "list" || option.type === "multi") return { parts: [option] };
  const text = knownText(expanded);
  return text === undefined ? expanded : { parts: [printed(option, text)] };
}

/** `line` is a value of `option`, and `trail` the options that have led to it. */
export function expand(conf: Conf, option: Option, line: Line, trail: readonly string[] = []): Expanded {
  if (typeof line !== "object") return { parts: [String(line)] };
  const { section, name } = option;
  const all = piecesOf(line.template).map((piece): Expanded => {
    if (typeof piece === "string") return { parts: [piece] };
    const meant = optionMeant(piece.variable, section, conf.release);
    if (!meant) return { parts: [], fault: { unknown: piece.variable, section } };
    return expandOption(conf, meant, [...trail, name]);
  });
  return all.find(({ fault }) => fault) ?? { parts: all.flatMap(({ parts }) => parts) };
}

/** The value that nova takes, which is the last. */
export function expandEntry(conf: Conf, entry: Entry | undefined): Expanded | undefined {
  const line = entry?.lines.at(-1);
  return entry?.option && line !== undefined ? expand(conf, entry.option, line) : undefined;
}

/** Nothing if only the pod knows the value. */
export function textOf(conf: Conf, entry: Entry | undefined): string | undefined {
  const expanded = expandEntry(conf, entry);
  return expanded && knownText(expanded);
}

/** The items of a list or of an option that repeats, as far as they are known. */
export function listOf(conf: Conf, entry: Entry | undefined): string[] {
  if (entry?.option?.type !== "multi") return itemsOf(textOf(conf, entry) ?? "");
  return entry.lines.flatMap((line) => textOf(conf, { ...entry, lines: [line] }) ?? []);
}

/** The entry that turns the option on, if one does. */
export function findOn(conf: Conf, name: string): Entry | undefined {
  const entry = findEntry(conf, name);
  return isTrue(textOf(conf, entry)) ? entry : undefined;
}

/** Paths must stay on their volumes, and the probes read these sections without knowing nova's other options. */
const FILLED_IN = /^(DEFAULT\.log_(dir|file)$|(oslo_concurrency|oslo_messaging_rabbit|placement)\.)/;

function asPiece(part: Part): Piece {
  return typeof part === "string" ? part : { variable: part.section === "DEFAULT" ? part.key : part.name };
}

/** The settings to write. Most variables are left for nova to fill in. */
export function withVariablesFilled(conf: Conf): Setting[] {
  return conf.entries.map((entry) => {
    const { option, lines } = entry;
    if (!option || !FILLED_IN.test(option.name)) return entry;
    const filled = (line: Line): Line =>
      typeof line === "object" ? joinPieces(expand(conf, option, line).parts.map(asPiece)) : line;
    return { ...entry, lines: lines.map(filled) };
  });
}
