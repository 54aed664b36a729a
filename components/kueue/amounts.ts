import Big from "big.js";
import { isSize, memoized, parseQuantity } from "../common";

const BINARY = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((suffix) => ({ suffix, size: parseQuantity(`1${suffix}`) }));
const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].map((suffix) => ({
  suffix,
  size: parseQuantity(`1${suffix}`),
}));

export const SMALLEST = parseQuantity("1n");

/** Kueue counts in 64 bits. */
export const TOO_LARGE = parseQuantity("8Ei");

export function sumOf(amounts: readonly Big[]): Big {
  return amounts.reduce((all, amount) => all.plus(amount), new Big(0));
}

export function least(one: Big, other: Big | undefined): Big {
  return other?.lt(one) ? other : one;
}

/**
 * As Kubernetes would spell it. Kueue's webhook rewrites any other spelling, such as 1024Mi, and every later preview
 * would then show a change.
 */
function spell(amount: Big, mayBeBinary: boolean): string {
  if (amount.eq(0)) return "0";
  const units = mayBeBinary ? [...DECIMAL, ...BINARY] : DECIMAL;
  const { suffix, size } = units.findLast((unit) => amount.mod(unit.size).eq(0)) ?? { suffix: "n", size: SMALLEST };
  return `${amount.div(size).toFixed()}${suffix}`;
}

/** The exact sum. */
export function total(terms: readonly string[]): string {
  return spell(
    sumOf(terms.map(parseQuantity)),
    terms.some((term) => term.endsWith("i")),
  );
}

const totalOfOne = memoized((amount: string) => total([amount]));

export function spelt(amount: string): string {
  return totalOfOne(amount);
}

/** As Kueue counts it: cpu in thousandths and all else whole, rounded up, and no more than its 64 bits hold. */
export function counted(resource: string, amount: Big): Big {
  return resource === "cpu"
    ? least(amount.round(3, Big.roundUp), parseQuantity("9P"))
    : least(amount.round(0, Big.roundUp), parseQuantity("8191Pi"));
}

/** A computed amount in its shortest spelling. */
export function speltFor(resource: string, amount: Big): string {
  const [decimal, binary] = [spell(amount, false), spell(amount, isSize(resource))];
  return binary.length < decimal.length ? binary : decimal;
}
