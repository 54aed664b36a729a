/** Looks up nova's options. A name is `section.key`. */
import { groupBy } from "../../common";
import { isAtLeast, type Release } from "../releases";
import { GONE, MOVES } from "./former";
import { OTHER_OPTIONS } from "./others";
import { SCHEDULER_OPTIONS } from "./scheduler";
import { type Format, type Lifetime, type Table, words } from "./table";

export { faultOfValue, isTrue, itemsOf, toNumber } from "./formats";
export type { Format } from "./table";

export interface Option extends Format, Lifetime {
  readonly section: string;
  readonly key: string;
  readonly name: string;
  /** False for an option of another service. */
  readonly isUsed: boolean;
}

export interface FormerName extends Pick<Lifetime, "until"> {
  /** The option's name today. */
  readonly now: string;
}

function optionsIn(table: Table, isUsed: boolean): Option[] {
  return Object.entries(table).flatMap(([section, rows]) =>
    rows.flatMap(({ names, ...format }) =>
      words(names).map((key) => ({ ...format, section, key, name: `${section}.${key}`, isUsed })),
    ),
  );
}

const ALL = [...optionsIn(SCHEDULER_OPTIONS, true), ...optionsIn(OTHER_OPTIONS, false)];
const BY_NAME = groupBy(ALL, ({ name }) => name);

export const FORMER_NAMES: ReadonlyMap<string, FormerName> = new Map(
  MOVES.flatMap(({ from, to, until, names }) =>
    words(names).map((pair): [string, FormerName] => {
      const [old, key = old] = pair.split(">");
      return [`${from}.${old}`, { now: `${to}.${key}`, until }];
    }),
  ),
);

export const GONE_NAMES: readonly string[] = Object.entries(GONE).flatMap(([section, names]) =>
  words(names).map((key) => `${section}.${key}`),
);

export const SCHEDULER_SECTIONS: readonly string[] = Object.keys(SCHEDULER_OPTIONS);
export const OTHER_SECTIONS: readonly string[] = Object.keys(OTHER_OPTIONS);

function isIn(release: Release, { since, until }: Lifetime): boolean {
  return (!since || isAtLeast(release, since)) && (!until || !isAtLeast(release, until));
}

export function optionsOf(release: Release): Option[] {
  return ALL.filter((option) => isIn(release, option));
}

/** The option in each format that it has had. */
export function versionsOf(name: string): readonly Option[] {
  return BY_NAME.get(name) ?? [];
}

export function optionNamed(name: string, release: Release): Option | undefined {
  return versionsOf(name).find((option) => isIn(release, option));
}

/** The option that a line with this name sets, which may be by a former name. */
export function optionSetBy(name: string, release: Release): Option | undefined {
  const former = FORMER_NAMES.get(name);
  return optionNamed(name, release) ?? (former && isIn(release, former) ? optionNamed(former.now, release) : undefined);
}

/** What `$variable` stands for in a section: an option of that section, else of DEFAULT, or the one named in full. */
export function optionMeant(variable: string, section: string, release: Release): Option | undefined {
  if (variable.includes(".")) return variable.startsWith("DEFAULT.") ? undefined : optionNamed(variable, release);
  return optionNamed(`${section}.${variable}`, release) ?? optionNamed(`DEFAULT.${variable}`, release);
}

/** `[section] key`, as a message writes a name. */
export function shown(name: string): string {
  return `[${name.replace(/\.(?=[^.]*$)/, "] ")}`;
}
