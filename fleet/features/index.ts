import { sortedEntries } from "../../components/common";
import type { Stack } from "../model";
import type { Feature, PerCluster } from "./feature";
import * as listed from "./list";
import type { Offers } from "./offers";

export type Listed = typeof listed;

export interface ListedFeature extends Feature {
  readonly key: string;
}

/** Each reads only its own keys, which the schema that is made from this list gives it. */
export const FEATURES: readonly ListedFeature[] = sortedEntries(listed as unknown as Record<string, Feature>).map(
  ([key, feature]) => ({ ...feature, key }),
);

/** What the others offer to `feature`. While a stack is only checked, nothing has been deployed. */
export function needsOf(
  { needs = [] }: Feature,
  stack: Stack,
  deployedBy: (giver: ListedFeature) => PerCluster<unknown> = () => new Map(),
): Offers {
  const offered = needs.flatMap((need) =>
    FEATURES.flatMap((giver) => {
      const offer = giver.offers?.[need];
      return offer ? [[need, offer(stack, deployedBy(giver))]] : [];
    }),
  );
  return Object.fromEntries(offered);
}
