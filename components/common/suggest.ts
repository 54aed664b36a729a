import { distance } from "fastest-levenshtein";

/** The known word that `word` is most likely a typo of. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least && edits < candidate.length) [best, least] = [candidate, edits];
  }
  return best;
}

const MOST_LISTED = 30;

/** The fix for a name that is not among `known`: the nearest, else the choices, else `otherwise`. */
export function suggest(word: string, known: Iterable<string>, otherwise = "Remove it."): string {
  const choices = [...known];
  const guess = nearest(word, choices);
  if (guess !== undefined) return `Did you mean "${guess}"?`;
  if (choices.length === 0) return otherwise;
  return `Use one of: ${choices.slice(0, MOST_LISTED).join(", ")}${choices.length > MOST_LISTED ? ", ..." : "."}`;
}
