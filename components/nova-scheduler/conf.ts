/** Reads `conf`, in any of the forms that people keep it in, as a list of settings. */
import { z } from "zod";
import { type ErrorCode, error, isPlainObject, type Path, type Problem, sortedEntries } from "../common";
import { findSections, isYaml, readValuesFile, type Sections } from "./chart-values";
import { ALL_FILTERS } from "./classes";
import { faultOfText, nameOf, readIni, type Scalar, type Setting, stripped, type Template, variablesIn } from "./ini";
import { type Option, optionMeant, optionSetBy } from "./options";
import type { Release } from "./releases";

export const confSchema = z.union([z.string(), z.record(z.string(), z.unknown())]);

type ConfInput = z.output<typeof confSchema>;

interface Placed extends Setting {
  /** From the component's arguments. */
  readonly path: Path;
}

export interface Entry extends Placed {
  /** Nothing if the release has no such option. */
  readonly option: Option | undefined;
}

interface Read<Item = Placed> {
  readonly entries: readonly Item[];
  readonly problems: readonly Problem[];
}

export interface Conf extends Read<Entry> {
  readonly release: Release;
}

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const optionValue = z.union([
  scalar,
  z.array(scalar),
  z.strictObject({ template: z.string() }),
  z.strictObject({ type: z.enum(["multistring", "csv"]), values: z.union([z.array(scalar), scalar]).nullish() }),
]);

/** A `$` in these is taken for a variable even if it names no option, so that a typo is found. */
const PATH_KEYS = ["state_path", "lock_path", "log_dir", "log_file"];

function refused(code: ErrorCode, path: Path, cause: string, fix: string): Read {
  return { entries: [], problems: [error(code, path, cause, fix)] };
}

function combined(parts: readonly Read[]): Read {
  return { entries: parts.flatMap(({ entries }) => entries), problems: parts.flatMap(({ problems }) => problems) };
}

function accepted(entry: Placed): Read {
  const { section, key, path } = entry;
  if (section !== "DEFAULT" && (section === "default" || !/^[a-z][-\w.]*$/.test(section) || /[A-Z]/.test(section))) {
    const cause = `Nova reads no section ${JSON.stringify(section)}.`;
    return refused("unknown-key", path, cause, "Write it in lower case, or as DEFAULT.");
  }
  if (!/^[a-z][a-z0-9_]*$/.test(key)) {
    const cause = `A key in [${section}] is not a valid option name, so nova would ignore it.`;
    return refused("unknown-key", path, cause, "Use lower-case letters, digits and underscores.");
  }
  const fault = sourceOf(entry).map(faultOfText).find(Boolean);
  if (!fault) return { entries: [entry], problems: [] };
  const fix = "Put it on one line. In YAML, write >- for | or >.";
  return refused("invalid-value", path, `The value of ${key} ${fault}.`, fix);
}

/** Nova splits a list at commas, trims each item and drops an empty last one. */
function fitsList(item: Scalar): boolean {
  const text = String(item);
  return text !== "" && !text.includes(",") && stripped(text) === text;
}

/** The chart passes `$state_path` on to nova, and so do we. Any other `$` in a map is text. */
function withVariables(value: Scalar, option: Option | undefined, release: Release): Scalar | Template {
  if (typeof value !== "string" || !option) return value;
  const variables = variablesIn(value);
  const areMeant =
    PATH_KEYS.includes(option.key) || variables.every((variable) => optionMeant(variable, option.section, release));
  return variables.length > 0 && areMeant ? { template: value } : value;
}

function readOption(place: Omit<Placed, "lines">, raw: unknown, release: Release): Read {
  const { data: value } = optionValue.safeParse(raw);
  const option = optionSetBy(nameOf(place), release);
  const take = (values: readonly Scalar[]): Read =>
    accepted({ ...place, lines: values.map((each) => withVariables(each, option, release)) });
  const takeList = (items: readonly Scalar[]): Read => {
    if (option?.type === "multi") return take(items);
    if (items.every(fitsList)) return take([items.join(",")]);
    const cause = "An item is empty, holds a comma or has space around it, and nova would read another list.";
    const fix =
      "Give each item as an entry of its own. For an option that repeats, write {type: multistring, values: LIST}.";
    return refused("invalid-value", place.path, cause, fix);
  };
  if (value === undefined) {
    const fix =
      "Give text, a number, true or false, a list, {template: TEXT} or {type: multistring, values: LIST}. " +
      "null sets nothing.";
    return refused("wrong-type", place.path, "This is not a valid value for a nova option.", fix);
  }
  if (typeof value !== "object") return take([value]);
  if (Array.isArray(value)) return takeList(value);
  if ("template" in value) return accepted({ ...place, lines: [value] });
  const values = value.values ?? [];
  if (!Array.isArray(values)) return take([values]);
  return value.type === "csv" ? takeList(values) : take(values);
}

/** The chart writes no line for these. */
function isUnset(value: unknown): boolean {
  return value === null || value === undefined || (isPlainObject(value) && Object.keys(value).length === 0);
}

function readSections({ sections, path, problems }: Sections, release: Release): Read {
  const parts = sortedEntries(sections).flatMap(([section, options]) => {
    if (isUnset(options) || options === "") return [];
    if (!isPlainObject(options)) {
      const fix = "Put it under one, such as DEFAULT.";
      return [refused("wrong-type", [...path, section], "An option needs a section.", fix)];
    }
    return sortedEntries(options)
      .filter(([, value]) => !isUnset(value))
      .map(([key, value]) => readOption({ section, key, path: [...path, section, key] }, value, release));
  });
  return combined([{ entries: [], problems }, ...parts]);
}

function readText(text: string, path: Path, release: Release): Read {
  if (isYaml(text)) return readSections(readValuesFile(text, path), release);
  const { settings, badLines } = readIni(text);
  if (badLines.length === 0) return combined(settings.map((each) => accepted({ ...each, path })));
  const cause = `Line ${badLines[0]} of this text is neither a [section], a comment nor a key = value inside a section.`;
  const fix = "Give a map of sections, or the text of a nova.conf or a values file. Name a file as { fromFile: PATH }.";
  return refused("unreadable-file", path, cause, fix);
}

/** `available_filters` replaces nova's own list, so one custom class would hide every built-in filter. */
function keepingBuiltInFilters(entry: Placed): Placed {
  const hides = nameOf(entry) === "filter_scheduler.available_filters" && !entry.lines.includes(ALL_FILTERS);
  return hides ? { ...entry, lines: [ALL_FILTERS, ...entry.lines] } : entry;
}

export function readConf(conf: ConfInput, release: Release): Conf {
  const { entries, problems } =
    typeof conf === "string"
      ? readText(conf.replace(/^\uFEFF/, ""), ["conf"], release)
      : readSections(findSections(conf, ["conf"]), release);
  const withOption = (entry: Placed): Entry => ({ ...entry, option: optionSetBy(nameOf(entry), release) });
  return { entries: entries.map(keepingBuiltInFilters).map(withOption), problems, release };
}

/** The entry that sets the option `section.key`. As in nova, today's name wins over a former one. */
export function findEntry({ entries }: Conf, name: string): Entry | undefined {
  const setting = entries.filter(({ option, lines }) => option?.name === name && lines.length > 0);
  return setting.find((entry) => nameOf(entry) === name) ?? setting[0];
}

/** The text of each line, with its variables as they were written. */
export function sourceOf({ lines }: Setting): string[] {
  return lines.map((line) => String(typeof line === "object" ? line.template : line));
}
