/** `fromFile` may have named a kubeconfig or a key, so reports name the file and never show its text. */
import type { Problem } from "../../components/common";

/** The name of each file that `fromFile` has read, by its text. */
export type Included = ReadonlyMap<string, string>;

/** Shorter text is replaced only between quotes, or it would match the message's own words. */
const SHORTEST_BARE = 8;

export function withoutIncluded(problem: Problem, included: Included = new Map()): Problem {
  const hide = (message: string): string =>
    [...included].reduce((rest, [text, file]) => {
      // A large fleet has a thousand files, and as many problems.
      if (text.trim().length > rest.length) return rest;
      const bare = text.trim().length < SHORTEST_BARE ? [] : [text, text.trim()];
      const forms = [JSON.stringify(text), `"${text}"`, ...bare];
      return forms.reduce((part, form) => part.replaceAll(form, () => `{ fromFile: ${file} }`), rest);
    }, message);
  return { ...problem, cause: hide(problem.cause), fix: hide(problem.fix) };
}
