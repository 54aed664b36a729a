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

/** For each need of a feature, the features that meet it. */
export function offersFor({ needs = [] }: Feature, stack: WholeStack): { need: keyof Offers; giver: ListedFeature }[] {
  return needs.flatMap((need) =>
    stack.catalog.features.filter(({ offers }) => offers?.[need]).map((giver) => ({ need, giver })),
  );
}

/** What the others offer to `feature`. While a stack is only checked, nothing has been deployed. */
export function needsOf(
  feature: Feature,
  stack: WholeStack,
  deployed: Readonly<Record<string, PerCluster<unknown>>> = {},
): Offers {
  const offered = offersFor(feature, stack).map(({ need, giver }): unknown[] => [
    need,
    giver.offers?.[need]?.(stack, deployed[giver.key] ?? new Map()),
  ]);
  return Object.fromEntries(offered);
}

/** What each group's stack makes on the hub. */
export function attachmentsOf(stack: WholeStack): NonNullable<Feature["attachment"]>[] {
  return stack.catalog.features.flatMap(({ attachment }) => (attachment?.isNeeded(stack) ? [attachment] : []));
}

export function isAttached(stack: WholeStack): boolean {
  return attachmentsOf(stack).length > 0;
}
