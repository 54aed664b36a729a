/** Checks the filters and weighers that `conf` names. Nova imports them all when it starts. */
import { error, type Problem, type Problems } from "../common";
import type { Settings } from "./args";
import {
  ALL_FILTERS,
  ALL_WEIGHERS,
  DEFAULT_FILTERS,
  filtersOf,
  REMOVED_FILTERS,
  weighersOf,
  withoutModule,
} from "./classes";
import { type Conf, type Entry, findEntry } from "./conf";
import { mayHaveOwnCode } from "./conf-pod";
import { listOf, textOf } from "./conf-variables";
import { typoOf } from "./typos";
import { warning } from "./warnings";

const AVAILABLE = "filter_scheduler.available_filters";
const ENABLED = "filter_scheduler.enabled_filters";
const WEIGHERS = "filter_scheduler.weight_classes";

const CLASS_PATH = /^[a-z_]\w*(\.[a-z_]\w*)+$/i;

/** The options that only these filters read, each with its default. */
const FILTER_OPTIONS: readonly (readonly [key: string, byDefault: string, ...filters: string[]])[] = [
  ["isolated_hosts", "", "IsolatedHostsFilter"],
  ["isolated_images", "", "IsolatedHostsFilter"],
  ["max_instances_per_host", "50", "NumInstancesFilter", "AggregateNumInstancesFilter"],
  ["max_io_ops_per_host", "8", "IoOpsFilter", "AggregateIoOpsFilter"],
  ["aggregate_image_properties_isolation_namespace", "", "AggregateImagePropertiesIsolation"],
];

/** What each option that takes class paths finds in nova. */
function builtIn({ release }: Conf): Readonly<Record<string, readonly string[]>> {
  return { [AVAILABLE]: [ALL_FILTERS, ...filtersOf(release)], [WEIGHERS]: [ALL_WEIGHERS, ...weighersOf(release)] };
}

export function hasOwnClasses(conf: Conf): boolean {
  return Object.entries(builtIn(conf)).some(([name, known]) =>
    listOf(conf, findEntry(conf, name)).some((path) => !known.includes(path)),
  );
}

function checkClass(path: string, known: readonly string[], entry: Entry, settings: Settings): Problem[] {
  if (known.includes(path)) return [];
  const name = typoOf(withoutModule(path), known.map(withoutModule));
  const guess = known.find((each) => withoutModule(each) === name);
  const quoted = JSON.stringify(path);
  if (!CLASS_PATH.test(path)) {
    const cause = `${entry.key} takes each class with its module, and nova cannot import ${quoted}.`;
    const fix = path.includes(",")
      ? "Give each as an item of its own."
      : `Write it as ${guess ?? "package.module.Class"}.`;
    return [error("invalid-value", entry.path, cause, fix)];
  }
  if (mayHaveOwnCode(settings)) return [];
  if (path.startsWith("nova.")) {
    const cause = `Nova ${settings.release} has no ${quoted} for ${entry.key}, and would not start.`;
    return [error("unknown-name", entry.path, cause, guess ? `Did you mean "${guess}"?` : "Remove it.")];
  }
  const cause = `${path} is not part of nova, the image is the stock one and no volume brings code, so it would not start.`;
  const fix = "Set images.overrides.novaScheduler to an image that has it, or mount it and set PYTHONPATH in env.";
  return [warning("nova-class-not-in-image", entry.path, cause, fix)];
}

function fixForFilter(name: string, known: readonly string[]): string {
  const since = REMOVED_FILTERS.get(name);
  if (since) return `Remove it: it has been gone since ${since}.`;
  const short = withoutModule(name);
  const guess =
    known.find((each) => [`${short}Filter`, short.replace(/Filter$/, "")].includes(each)) ?? typoOf(short, known);
  return `${guess ? `Did you mean "${guess}"?` : "Remove it."} A filter of your own needs its class in available_filters.`;
}

function* checkEnabled(conf: Conf, entry: Entry, enabled: readonly string[]): Problems {
  const custom = listOf(conf, findEntry(conf, AVAILABLE))
    .filter((path) => path !== ALL_FILTERS)
    .map(withoutModule);
  const known = [...filtersOf(conf.release).map(withoutModule), ...custom];
  // A name in lower case is a function, which may return any classes.
  const isOpen = custom.some((name) => !/^[A-Z]/.test(name));
  const mayExist = (name: string): boolean => isOpen && /^\w+$/.test(name) && !REMOVED_FILTERS.has(name);
  for (const name of enabled.filter((each) => !known.includes(each) && !mayExist(each))) {
    const cause = `Nova ${conf.release} has no filter ${JSON.stringify(name)}, and would not start.`;
    yield error("unknown-name", entry.path, cause, fixForFilter(name, known));
  }
  const missing = Object.entries(DEFAULT_FILTERS).filter(([name]) => !enabled.includes(name));
  if (missing.length === 0) return;
  const effects = missing.map(([name, effect]) => `without ${name}, ${effect}`).join("; ");
  const fix = `Add ${missing.map(([name]) => name).join(", ")}, unless you mean that.`;
  yield warning(
    "nova-default-filter-missing",
    entry.path,
    `enabled_filters replaces nova's defaults: ${effects}.`,
    fix,
  );
}

function* checkFilterOptions(conf: Conf, enabled: readonly string[]): Problems {
  for (const [key, byDefault, ...filters] of FILTER_OPTIONS) {
    const entry = findEntry(conf, `filter_scheduler.${key}`);
    if (!entry || textOf(conf, entry) === byDefault || filters.some((name) => enabled.includes(name))) continue;
    const cause = `${key} does nothing, because enabled_filters lacks ${filters.join(" and ")}.`;
    yield warning(
      "nova-option-without-effect",
      entry.path,
      cause,
      `Remove it, or enable ${filters[0]} if it should apply.`,
    );
  }
}

export function* checkClasses(conf: Conf, settings: Settings): Problems {
  for (const [name, known] of Object.entries(builtIn(conf))) {
    const entry = findEntry(conf, name);
    if (entry) yield* listOf(conf, entry).flatMap((path) => checkClass(path, known, entry, settings));
  }
  const entry = findEntry(conf, ENABLED);
  if (entry && textOf(conf, entry) === undefined) return;
  const enabled = entry ? listOf(conf, entry) : Object.keys(DEFAULT_FILTERS);
  if (entry) yield* checkEnabled(conf, entry, enabled);
  if (!hasOwnClasses(conf)) yield* checkFilterOptions(conf, enabled);
}
