/** Explains an entry that nova would ignore. */
import { error, nearest, type Problem } from "../common";
import { type Conf, type Entry, findEntry, sourceOf } from "./conf";
import { QUEUE_OPTIONS } from "./conf-queues";
import { nameOf } from "./ini";
import {
  FORMER_NAMES,
  GONE_NAMES,
  isTrue,
  optionNamed,
  optionsOf,
  SCHEDULER_SECTIONS,
  shown,
  versionsOf,
} from "./options";
import { isAtLeast, RELEASES } from "./releases";
import { typoOf } from "./typos";
import { warning } from "./warnings";

/** These decide where instances go, so an option of theirs that is ignored is an error. Any other is a warning. */
const PLACING_SECTIONS = ["scheduler", "filter_scheduler"];

/** The chart sets this in every cloud, and it has never meant anything. */
const CHART_LEFTOVER = "placement.auth_version";

/** The options that have to be the same in all of a cloud's services. */
const SHARED = [...QUEUE_OPTIONS, "DEFAULT.control_exchange"];

interface Finding {
  readonly cause: string;
  readonly fix: string;
  readonly isError: boolean;
}

function isPlacing(name: string): boolean {
  return PLACING_SECTIONS.some((section) => name.startsWith(`${section}.`));
}

/** What is ignored here may be ignored in the whole cloud, so a shared option is never offered as the mend. */
function leadTo(name: string, conf: Conf, otherwise: string): string {
  if (findEntry(conf, name)) return `Remove it, since ${shown(name)} is set.`;
  if (!SHARED.includes(name)) return otherwise;
  return `Remove it, because the rest of the cloud ignores it too. Set ${shown(name)} only if the cloud really has that.`;
}

function moved(entry: Entry, conf: Conf): Finding | undefined {
  const { now, until } = FORMER_NAMES.get(nameOf(entry)) ?? {};
  if (!now || !optionNamed(now, conf.release)?.isUsed) return undefined;
  const when = until === "zed" ? "" : ` since ${until}`;
  return {
    cause: `Nova ignores ${shown(nameOf(entry))}${when}. The option is now ${shown(now)}.`,
    fix: leadTo(now, conf, `Write it as ${shown(now)} if it should apply, or remove it.`),
    isError: isPlacing(now) && !findEntry(conf, now),
  };
}

function gone(entry: Entry): Finding | undefined {
  if (!GONE_NAMES.includes(nameOf(entry))) return undefined;
  const cause = `Nova dropped ${shown(nameOf(entry))} before Zed, and would ignore it.`;
  const asksForTheDefault = /filter_?scheduler$|(^|\.)host_?manager$/i.test(sourceOf(entry).join());
  return { cause, fix: "Remove it.", isError: entry.section !== "DEFAULT" || !asksForTheDefault };
}

function inOtherReleases(entry: Entry, { release }: Conf): Finding | undefined {
  const name = nameOf(entry);
  const having = RELEASES.filter((each) => optionNamed(name, each));
  const [first] = having;
  if (!first) return undefined;
  const change = isAtLeast(first, release)
    ? `came with ${first}`
    : `was removed in ${RELEASES[RELEASES.indexOf(first) + having.length]}`;
  return {
    cause: `${shown(name)} ${change}, and release is ${release}, so nova would ignore it.`,
    fix: "Remove it, or correct release if the cloud runs another.",
    isError: isPlacing(name) || (QUEUE_OPTIONS.includes(name) && isTrue(sourceOf(entry).at(-1))),
  };
}

function ignored({ section, key }: Entry): string {
  return `Nova has no option ${key} in [${section}], and would ignore it.`;
}

/** The key is right, but the section is another one or is misspelt. */
function misplaced(entry: Entry, conf: Conf): Finding | undefined {
  const { section, key } = entry;
  const isSection = SCHEDULER_SECTIONS.includes(section);
  const meant = isSection ? section : nearest(section, SCHEDULER_SECTIONS);
  const isNearPlacing = meant !== undefined && PLACING_SECTIONS.includes(meant);
  const places = isSection ? SCHEDULER_SECTIONS : [meant, ...(isNearPlacing ? PLACING_SECTIONS : [])];
  const [home, ...more] = new Set(places.map((each) => `${each}.${key}`).filter((n) => optionNamed(n, conf.release)));
  if (!home || more.length > 0) return undefined;
  return {
    cause: ignored(entry),
    fix: leadTo(home, conf, `Move it to ${home.split(".")[0]} if it should apply, or remove it.`),
    isError: isNearPlacing || (section === "DEFAULT" && isPlacing(home)),
  };
}

function unknown(entry: Entry, conf: Conf, hasOwnClasses: boolean): Finding | undefined {
  const { section, key } = entry;
  if (!SCHEDULER_SECTIONS.includes(section)) return undefined;
  const isClosed = PLACING_SECTIONS.includes(section);
  if (isClosed && hasOwnClasses)
    return {
      cause: ignored(entry),
      fix: "Remove it, unless a filter or weigher of your own reads it.",
      isError: false,
    };
  const keys = optionsOf(conf.release).flatMap((option) => (option.section === section ? [option.key] : []));
  const guess = typoOf(key, keys);
  const fix = guess ? leadTo(`${section}.${guess}`, conf, `Did you mean "${guess}"? If not, remove it.`) : "Remove it.";
  return { cause: ignored(entry), fix, isError: isClosed };
}

/** The chart's own misspelling. A reader takes it to mean quorum queues, and the cloud has classic ones. */
function quorumQueues(entry: Entry): Finding | undefined {
  if (entry.key !== "rabbit_quorum_queues") return undefined;
  const fix =
    "Remove it, because the rest of the cloud ignores it too. " +
    "Set rabbit_quorum_queue only if the rest of the cloud really has that on.";
  return { cause: ignored(entry), fix, isError: true };
}

/** For an entry that sets no option of the release. `hasOwnClasses` says that custom code may read it. */
export function checkName(entry: Entry, conf: Conf, hasOwnClasses: boolean): Problem[] {
  const name = nameOf(entry);
  const versions = versionsOf(FORMER_NAMES.get(name)?.now ?? name);
  const isAnotherServices = versions.length > 0 && !versions.some(({ isUsed }) => isUsed);
  if (isAnotherServices || name === CHART_LEFTOVER) return [];
  const finding =
    quorumQueues(entry) ??
    moved(entry, conf) ??
    gone(entry) ??
    inOtherReleases(entry, conf) ??
    misplaced(entry, conf) ??
    unknown(entry, conf, hasOwnClasses);
  if (!finding) return [];
  const { cause, fix, isError } = finding;
  return [
    isError ? error("unknown-key", entry.path, cause, fix) : warning("nova-option-ignored", entry.path, cause, fix),
  ];
}
