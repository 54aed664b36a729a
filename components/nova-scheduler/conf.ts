/** Reads `conf`, in any of the forms that people keep it in, as a list of settings. */
import { z } from "zod";
import { error, isPlainObject, type Path, type Problem, sortedEntries } from "../common";
import { faultOfText, nameOf, readIni, type Scalar, type Setting, stripped } from "./ini";
import { ALL_FILTERS, OPTIONS } from "./releases";

export const confSchema = z.union([z.string(), z.record(z.string(), z.record(z.string(), z.unknown()).nullable())]);

type ConfInput = z.output<typeof confSchema>;

export interface Entry extends Setting {
  /** From the component's arguments. */
  readonly path: Path;
}

export interface Conf {
  readonly entries: readonly Entry[];
  readonly problems: readonly Problem[];
}

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const optionValue = z.union([
  scalar,
  z.array(scalar),
  z.strictObject({ template: z.string() }),
  z.strictObject({ type: z.literal("multistring"), values: z.array(scalar) }),
]);

function refused(path: Path, cause: string, fix: string): Conf {
  return { entries: [], problems: [error("invalid-value", path, cause, fix)] };
}

function combined(parts: readonly Conf[]): Conf {
  return { entries: parts.flatMap(({ entries }) => entries), problems: parts.flatMap(({ problems }) => problems) };
}

function accepted(entry: Entry): Conf {
  const { section, key, path } = entry;
  if (section !== "DEFAULT" && (section === "default" || !/^[a-z][-\w.]*$/.test(section) || /[A-Z]/.test(section)))
    return refused(path, `Nova reads no section ${JSON.stringify(section)}.`, "Write it in lower case, or as DEFAULT.");
  if (!/^[a-z][a-z0-9_]*$/.test(key)) {
    const cause = `A key in [${section}] is not a valid option name, so nova would ignore it.`;
    return refused(path, cause, "Use lower-case letters, digits and underscores.");
  }
  const texts = entry.lines.map((line) => String(typeof line === "object" ? line.template : line));
  const fault = texts.map(faultOfText).find(Boolean);
  if (fault) return refused(path, `The value of ${key} ${fault}.`, "Put it on one line. In YAML, write >- for | or >.");
  return { entries: [entry], problems: [] };
}

/** Nova splits a list at commas, trims each item and drops an empty last one. */
function fitsList(item: Scalar): boolean {
  const text = String(item);
  return text !== "" && !text.includes(",") && stripped(text) === text;
}

function readOption(section: string, key: string, raw: unknown, path: Path): Conf {
  const { data: value } = optionValue.safeParse(raw);
  const take = (lines: Setting["lines"]): Conf => accepted({ section, key, lines, path });
  if (value === undefined) {
    const fix = "Give text, a number, true or false, a list, {template: TEXT} or {type: multistring, values: LIST}.";
    return refused(path, "This is not a valid value for a nova option.", fix);
  }
  if (!Array.isArray(value)) return take(typeof value === "object" && "values" in value ? value.values : [value]);
  if (OPTIONS.get(nameOf({ section, key }))?.type === "multi") return take(value);
  if (value.every(fitsList)) return take([value.join(",")]);
  return refused(
    path,
    "An item is empty, holds a comma or has space around it, and nova would read another list.",
    "Give each item as an entry of its own. For an option that repeats, write {type: multistring, values: LIST}.",
  );
}

function readSections(sections: Readonly<Record<string, unknown>>, path: Path): Conf {
  // The wrappers in OpenStack-Helm's values. Nova has no section of either name.
  const [wrapper, ...others] = Object.keys(sections);
  if ((wrapper === "conf" || wrapper === "nova") && others.length === 0 && isPlainObject(sections[wrapper]))
    return readSections(sections[wrapper], [...path, wrapper]);
  return combined(
    sortedEntries(sections).flatMap(([section, options]) => {
      if (options === null) return [];
      if (!isPlainObject(options))
        return [refused([...path, section], "An option needs a section.", "Put it under one, such as DEFAULT.")];
      return sortedEntries(options)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([key, value]) => readOption(section, key, value, [...path, section, key]));
    }),
  );
}

function readText(text: string, path: Path): Conf {
  const { settings, badLines } = readIni(text.replace(/^\uFEFF/, ""));
  if (badLines.length === 0) return combined(settings.map((each) => accepted({ ...each, path })));
  const cause = `Line ${badLines[0]} of this text is neither a [section], a comment nor a key = value inside a section.`;
  return refused(path, cause, "Give the text of a nova.conf, or a map of sections.");
}

/** `available_filters` replaces nova's own list, so one custom class would hide every built-in filter. */
function keepingBuiltInFilters(entry: Entry): Entry {
  const hides = nameOf(entry) === "filter_scheduler.available_filters" && !entry.lines.includes(ALL_FILTERS);
  return hides ? { ...entry, lines: [ALL_FILTERS, ...entry.lines] } : entry;
}

export function readConf(conf: ConfInput): Conf {
  const { entries, problems } = typeof conf === "string" ? readText(conf, ["conf"]) : readSections(conf, ["conf"]);
  return { entries: entries.map(keepingBuiltInFilters), problems };
}

/** `name` is `section.key`. */
export function findEntry({ entries }: Conf, name: string): Entry | undefined {
  return entries.find((entry) => nameOf(entry) === name);
}

/** The value that nova takes, which is the last. Nothing if it depends on another option. */
export function textOf(entry: Setting | undefined): string | undefined {
  const last = entry?.lines.at(-1);
  return last === undefined || typeof last === "object" ? undefined : String(last);
}

export function isOn(entry: Setting | undefined): boolean {
  return /^(true|1|on|yes)$/i.test(textOf(entry) ?? "");
}
