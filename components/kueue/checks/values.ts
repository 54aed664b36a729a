/** Rules that several kinds of setting share. */
import { error, nearest, type Path, type Problems, parseQuantity } from "../../common";
import { SMALLEST, TOO_LARGE } from "../amounts";
import type { Cohort } from "../schema/queues";
import { warning } from "../warnings";

export function* checkRepeats(key: string, items: readonly string[]): Problems {
  for (const [index, item] of items.entries())
    if (items.indexOf(item) < index)
      yield error("duplicate", [key, index], `"${item}" is listed twice.`, "Remove one.");
}

export function* checkAmount(path: Path, amount: string): Problems {
  const value = parseQuantity(amount);
  if (value.gte(TOO_LARGE))
    yield error("too-large", path, `${amount} is more than Kueue can count.`, "Use less than 8Ei.");
  if (!value.mod(SMALLEST).eq(0))
    yield error("invalid-value", path, `Kubernetes would round ${amount}.`, "Use at most 9 decimal places.");
}

export function* checkWeight({ fairSharing }: Pick<Cohort, "fairSharing">): Problems {
  if (!fairSharing) return;
  const path = ["fairSharing", "weight"];
  yield* checkAmount(path, fairSharing.weight);
  if (parseQuantity(fairSharing.weight).eq(SMALLEST))
    yield error("invalid-value", path, "This weight is too small.", "Use 0, or more than 1n.");
}

/** For a name that need not be declared. It may be a typo if it is near one that is, and that nothing else names. */
export function* checkNearMiss(path: Path, name: string | undefined, key: string, unused: readonly string[]): Problems {
  const guess = name === undefined ? undefined : nearest(name, unused);
  if (guess === undefined) return;
  const cause = `"${name}" is not in ${key}, and nothing names "${guess}", which is.`;
  yield warning("kueue-name-nearly-declared", path, cause, `Did you mean "${guess}"?`);
}
