import { distance } from "fastest-levenshtein";
import { nearest } from "../common";

const SHORT_WORD = 4;

/** A short word with other letters is another word, as gpu is beside cpu. One with a letter more or less is a slip. */
function namesAnotherThing(word: string, guess: string): boolean {
  const meant = guess.split("_");
  const lacks = (one: string, other: string): boolean => [...one].some((letter) => !other.includes(letter));
  return word.split("_").some((typed, index, all) => {
    const known = meant[index] ?? "";
    return all.length === meant.length && known.length <= SHORT_WORD && lacks(typed, known) && lacks(known, typed);
  });
}

/** Stricter than `nearest`, because nova's names for opposite things differ by a few letters, as Soft and Anti do. */
export function typoOf(word: string, known: readonly string[]): string | undefined {
  const guess = nearest(word, known);
  if (guess === undefined) return undefined;
  const [typed, meant] = [word.toLowerCase(), guess.toLowerCase()];
  return distance(typed, meant) <= 2 && !namesAnotherThing(typed, meant) ? guess : undefined;
}
