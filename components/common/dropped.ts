/**
 * Parsing leaves each faulty part out, so that the checks can go on with the rest. Before a check reports something
 * as missing, it uses these functions to see whether parsing left it out.
 */
import { overlaps, type Path, type Pattern, startsWith } from "./paths";

/** The parts that were left out. */
export type Dropped = readonly Path[];

/** True if such a part may be missing: it was left out, or something that holds it was. */
export function isDropped(dropped: Dropped, pattern: Pattern): boolean {
  return dropped.some((gone) => gone.length <= pattern.length && overlaps(gone, pattern));
}

/** True if one of these parts is missing or incomplete. */
export function isDamaged(dropped: Dropped, ...patterns: readonly Pattern[]): boolean {
  return dropped.some((gone) => patterns.some((pattern) => overlaps(gone, pattern)));
}

/** The same list, for a check whose paths start at `prefix`. */
export function droppedWithin(dropped: Dropped, prefix: Path): Dropped {
  return dropped.filter((gone) => startsWith(gone, prefix)).map((gone) => gone.slice(prefix.length));
}

/** Leaves out the problems at damaged places, which may merely follow from the damage. */
export function undamaged<T extends { readonly path: Path }>(dropped: Dropped, problems: readonly T[]): T[] {
  return problems.filter(({ path }) => !isDamaged(dropped, path));
}
