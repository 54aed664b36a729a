import type * as pulumi from "@pulumi/pulumi";
import type { Order } from "./recording/order";

/** Makes each resource wait for those that `order` names for it. */
export function inSequence(order: Order = new Map()): pulumi.ResourceTransformation[] {
  if (order.size === 0) return [];
  const resources = new Map<string, pulumi.Resource>();
  return [
    ({ name, resource, props, opts }) => {
      resources.set(name, resource);
      const earlier = order.get(name);
      if (!earlier) return undefined;
      // Some of them are constructed later, so the list is read only after the Fleet's constructor has returned.
      const dependsOn = Promise.resolve().then(() => [
        ...[opts.dependsOn ?? []].flat(),
        ...earlier.flatMap((other) => resources.get(other) ?? []),
      ]);
      return { props, opts: { ...opts, dependsOn: dependsOn as pulumi.ResourceOptions["dependsOn"] } };
    },
  ];
}
