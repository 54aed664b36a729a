import { z } from "zod";
import { checkUnit, dnsSubdomain, labelKey, quantity, withCheck } from "../../common";

const limitedQuota = z.strictObject({
  nominalQuota: quantity.describe("Its own amount."),
  borrowingLimit: quantity.optional().describe("The most that it borrows from its cohort. No limit by default."),
  lendingLimit: quantity.optional().describe("The most that it lends to its cohort. All of it by default."),
});

const flavorQuota = withCheck(z.record(labelKey, z.union([quantity, limitedQuota])), (byResource) =>
  Object.entries(byResource).flatMap(([resource, quota]) =>
    typeof quota === "string"
      ? checkUnit([resource], resource, quota)
      : Object.entries(quota).flatMap(([key, amount]) => checkUnit([resource, key], resource, amount)),
  ),
);

const byHolder = z.record(dnsSubdomain, z.record(dnsSubdomain, flavorQuota));

export const quotas = byHolder
  .default({})
  .describe("By queue, then flavor, then resource: a quantity, or a map with limits on borrowing and lending.");

export const cohortQuotas = byHolder
  .optional()
  .describe("Quota that belongs to a cohort itself, for its queues to borrow. By cohort, and then as `quotas`.");

export type Quota = z.output<typeof limitedQuota>;
export type Quotas = z.output<typeof quotas>;
