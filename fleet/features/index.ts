import { sortedEntries } from "../../components/common";
import type { WholeStack } from "../stack/catalog";
import type { Feature, ListedFeature, PerCluster } from "./feature";
import * as listed from "./list";
import type { Offers } from "./offers";

export type Listed = typeof listed;

/** The built-in ones; a stack has its own list in `catalog`. Each reads only its own keys. */
export const FEATURES: readonly ListedFeature[] = sortedEntries(listed as unknown as Record<string, Feature>).map(
  ([key, feature]) => ({ ...feature, key }),
);

/** What the others offer to `feature`. While a stack is only checked, nothing has been deployed. */
export function needsOf(
  { needs = [] }: Feature,
  stack: WholeStack,
  deployedBy: (giver: ListedFeature) => PerCluster<unknown> = () => new Map(),
): Offers {
  const offered = needs.flatMap((need) =>
    stack.catalog.features.flatMap((giver) => {
      const offer = giver.offers?.[need];
      return offer ? [[need, offer(stack, deployedBy(giver))]] : [];
    }),
  );
  return Object.fromEntries(offered);
}
