/** oslo.config's dialect of INI, which general libraries get wrong: `$` substitutes, `#` is no inline comment, keys repeat. */
import { compareText, groupBy } from "../common";

export type Scalar = string | number | boolean;

/** Text in which `$name` stands for another option. */
export interface Template {
  readonly template: string;
}

/** An option with a value for each line that it takes. */
export interface Setting {
  readonly section: string;
  readonly key: string;
  readonly lines: readonly (Scalar | Template)[];
}

export function setting(section: string, key: string, value: Scalar | undefined): Setting {
  return { section, key, lines: value === undefined ? [] : [value] };
}

export function nameOf({ section, key }: Pick<Setting, "section" | "key">): string {
  return `${section}.${key}`;
}

/** Why the text cannot be a value, in words that do not quote it. */
export function faultOfText(text: string): string | undefined {
  if (/[\r\n]/.test(text)) return "holds a line break";
  return /[\0\p{Surrogate}]/u.test(text) ? "holds a character that is not text" : undefined;
}

function written(value: Scalar | Template): string {
  if (typeof value === "object") return `"${value.template}"`;
  if (typeof value !== "string") return String(value);
  // One pair of quotes is removed, with nothing inside unescaped. `$$` would fail after a backslash.
  return /^[\w./:,@+-]+$/.test(value) ? value : `"${value.replaceAll("$", "\\$")}"`;
}

/** Sorted, so that the same settings give the same bytes. Every text must have passed `faultOfText`. */
export function writeIni(settings: readonly Setting[]): string {
  const present = settings.filter(({ lines }) => lines.length > 0);
  const sorted = present.toSorted((a, b) => compareText(nameOf(a), nameOf(b)));
  const sections = [...groupBy(sorted, ({ section }) => section)].map(([section, options]) => {
    const lines = options.flatMap(({ key, lines }) => lines.map((value) => `${key} = ${written(value)}\n`));
    return `[${section}]\n${lines.join("")}`;
  });
  return sections.join("\n");
}

/** As Python's `strip`, which knows more kinds of space than `trim`. */
export function stripped(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four as space.
  return text.replace(/^[\p{White_Space}\x1c-\x1f]+|[\p{White_Space}\x1c-\x1f]+$/gu, "");
}

/** A stretch of plain text, or a `$name` or `${name}`. */
export type Piece = string | { readonly variable: string };

/** Splits a template. `$$` and `\$` are a dollar sign, and so is a `$` that no name follows. */
export function piecesOf(template: string): Piece[] {
  const tokens = template
    .replaceAll("\\$", () => "$$")
    .matchAll(/\$\$|\$([a-z_][\w.]*)|\$\{([a-z_][\w.]*)\}|\$|[^$]+/gi);
  return Array.from(tokens, ([token, bare, braced]) => {
    const variable = bare ?? braced;
    if (variable !== undefined) return { variable };
    return token === "$$" ? "$" : token;
  });
}

/** The reverse of `piecesOf`. It gives plain text if there is no variable. */
export function joinPieces(pieces: readonly Piece[]): string | Template {
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  const texts = pieces.map((piece, index) => {
    if (typeof piece === "string") return piece.replaceAll("$", "\\$");
    const next = pieces[index + 1];
    return typeof next === "string" && /^([\w.]|$)/.test(next) ? `\${${piece.variable}}` : `$${piece.variable}`;
  });
  return { template: texts.join("") };
}

export function variablesIn(template: string): string[] {
  return piecesOf(template).flatMap((piece) => (typeof piece === "string" ? [] : [piece.variable]));
}

function readValue(raw: string): string | Template {
  const text = /^["']/.test(raw) && raw.at(0) === raw.at(-1) ? raw.slice(1, -1) : raw;
  return variablesIn(text).length > 0 ? { template: text } : piecesOf(text).join("");
}

interface ParsedIni {
  readonly settings: readonly Setting[];
  /** The numbers of the lines that oslo.config would not parse. */
  readonly badLines: readonly number[];
}

export function readIni(text: string): ParsedIni {
  const found: { section: string; key: string; raw: string }[] = [];
  const badLines: number[] = [];
  let section: string | undefined;
  let open: { raw: string } | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (open && /^[ \t]+\S/.test(line)) {
      open.raw += `\n${stripped(line)}`;
      continue;
    }
    open = undefined;
    const [, heading] = /^\[(.+)\]\s*$/.exec(line) ?? [];
    const [, key, raw = ""] = /^([^\s[=:][^=:]*)[=:](.*)$/s.exec(line) ?? [];
    if (/^([#;]|\s*$)/.test(line)) continue;
    if (heading !== undefined) section = heading === "DEFAULT" ? heading : heading.toLowerCase();
    else if (key === undefined || section === undefined) badLines.push(index + 1);
    else {
      const option = { section, key: stripped(key), raw: stripped(raw) };
      found.push(option);
      open = option;
    }
  }
  const settings = [...groupBy(found, nameOf).values()].map((repeats) => ({
    section: repeats[0].section,
    key: repeats[0].key,
    lines: repeats.map(({ raw }) => readValue(raw)),
  }));
  return { settings, badLines };
}
