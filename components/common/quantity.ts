import Big from "big.js";
import { memoized } from "./memo";
import { matching, scalarText } from "./schema";

const NUMBER = "\\d+(?:\\.\\d*)?|\\.\\d+";
const DECIMAL: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const BINARY = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SUFFIX = `${BINARY.join("|")}|[eE][-+]?\\d{1,2}|[numkMGTPE]`;
const PARTS = new RegExp(`^(${NUMBER})(${SUFFIX})?$`);

/** A Kubernetes quantity that is not negative, always as text. */
export const quantity = scalarText(
  matching(`(${NUMBER})(${SUFFIX})?`, "a quantity", 'Write it as 4, 500m, "0.5", 36G or 36Gi, with no sign and no B.'),
);

const unitOf = memoized((suffix: string): Big => {
  if (BINARY.includes(suffix)) return new Big(1024).pow(BINARY.indexOf(suffix) + 1);
  return new Big(suffix in DECIMAL ? `1e${DECIMAL[suffix]}` : `1${suffix}`);
});

/** The number and the unit of a text that `quantity` accepts. */
export function splitQuantity(text: string): { digits: string; suffix: string } {
  const [, digits, suffix = ""] = PARTS.exec(text) ?? [];
  if (digits === undefined) throw new RangeError(`"${text}" is not a quantity`);
  return { digits, suffix };
}

/** The exact value of such a text. */
export function parseQuantity(text: string): Big {
  const { digits, suffix } = splitQuantity(text);
  return new Big(digits).times(unitOf(suffix));
}
