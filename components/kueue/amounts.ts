import Big from "big.js";
import { parseQuantity } from "../common";

const BINARY = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((suffix) => ({ suffix, size: parseQuantity(`1${suffix}`) }));
const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].map((suffix) => ({
  suffix,
  size: parseQuantity(`1${suffix}`),
}));

export const SMALLEST = parseQuantity("1n");

/** Kueue counts in 64 bits. */
export const TOO_LARGE = parseQuantity("8Ei");

/**
 * The exact sum, spelt as Kubernetes would. Kueue's webhook rewrites any other spelling, such as 1024Mi, and every
 * later preview would then show a change.
 */
export function total(terms: readonly string[]): string {
  const sum = terms.reduce((all, term) => all.plus(parseQuantity(term)), new Big(0));
  if (sum.eq(0)) return "0";
  const units = terms.some((term) => term.endsWith("i")) ? [...DECIMAL, ...BINARY] : DECIMAL;
  const { suffix, size } = units.findLast((unit) => sum.mod(unit.size).eq(0)) ?? { suffix: "n", size: SMALLEST };
  return `${sum.div(size).toFixed()}${suffix}`;
}

export function spelt(amount: string): string {
  return total([amount]);
}
