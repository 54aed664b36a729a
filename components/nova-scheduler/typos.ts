import { distance } from "fastest-levenshtein";
import { nearest } from "../common";

/** Stricter than `nearest`, because nova's names for opposite things differ by a few letters, as Soft and Anti do. */
export function typoOf(word: string, known: readonly string[]): string | undefined {
  const guess = nearest(word, known);
  return guess !== undefined && distance(word.toLowerCase(), guess.toLowerCase()) <= 2 ? guess : undefined;
}
