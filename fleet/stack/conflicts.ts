/** What git leaves in a file that it could not merge. */
import type { Problem } from "../../components/common";
import { warning } from "../warnings";
import { Fault } from "./marks";
import { displayPath, fatal } from "./text";

const MARKER = /^[ \t]*(<{7}|\|{7}|>{7})( |$)/m;
/** This marker alone proves no conflict, since it may underline a heading. */
const DIVIDER = /^={7}$/m;

const CONFLICT = new Fault(
  "This line is one of git's conflict markers, so a merge was not finished.",
  "Keep the lines that you want, and delete the markers.",
);

function placeOf(file: string, text: string, pattern: RegExp): string | undefined {
  const offset = text.search(pattern);
  return offset < 0 ? undefined : `${displayPath(file)}:${text.slice(0, offset).split("\n").length}:1`;
}

/** Looks for conflict markers in a file that parses or is plain text. */
export function checkConflicts(file: string, text: string): Problem[] {
  const place = placeOf(file, text, MARKER);
  return place ? [{ ...warning("conflict-marker", [], CONFLICT.cause, CONFLICT.fix), place }] : [];
}

/** For a file that does not parse: a marker explains that better than the parser can. */
export function conflictError(file: string, text: string): Error | undefined {
  const place = placeOf(file, text, MARKER) ?? placeOf(file, text, DIVIDER);
  return place ? fatal([place, CONFLICT]) : undefined;
}
