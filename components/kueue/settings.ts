/** What the hub and all spokes agree on, and a cluster's quotas. */
import { z } from "zod";
import {
  checkUnit,
  dnsLabel,
  dnsSubdomain,
  labelKey,
  labels,
  quantity,
  taint,
  toleration,
  withCheck,
  withDefault,
} from "../common";
import { FRAMEWORKS, type FrameworkName } from "./frameworks";

const flavor = z.strictObject({
  nodeLabels: labels.default({}).describe("The labels of this flavor's nodes. Admitted pods get them as a selector."),
  nodeTaints: z.array(taint).max(8).default([]).describe("Only jobs that tolerate these taints get this flavor."),
  tolerations: z.array(toleration).max(8).default([]).describe("Added to admitted pods."),
  topologyName: dnsSubdomain
    .optional()
    .describe("A Topology that exists. Once it is set, Kueue refuses changes to it, the labels and the tolerations."),
});

/** Kueue's own defaults, which the checks need. The schema leaves them out, so that no manifest sets them. */
export const KUEUE_DEFAULTS = { reclaim: "Never", whenCanBorrow: "MayStopSearch", whenCanPreempt: "TryNextFlavor" };

const preemption = z.strictObject({
  withinClusterQueue: z
    .enum(["Never", "LowerPriority", "LowerOrNewerEqualPriority"])
    .optional()
    .describe("Which of this queue's jobs a waiting job may stop. Kueue's default is `Never`."),
  reclaimWithinCohort: z
    .enum(["Never", "LowerPriority", "Any"])
    .optional()
    .describe(withDefault("Which jobs that borrowed this queue's quota may be stopped.", KUEUE_DEFAULTS.reclaim)),
  borrowWithinCohort: z
    .strictObject({
      policy: z.enum(["Never", "LowerPriority"]).describe("Which of the cohort's jobs a borrowing job may stop."),
      maxPriorityThreshold: z.int32().optional().describe("Jobs above this priority are spared."),
    })
    .optional()
    .describe("Preemption by jobs that borrow."),
});

const search = z.enum(["MayStopSearch", "TryNextFlavor"]);

const flavorFungibility = z.strictObject({
  whenCanBorrow: search.optional().describe(withDefault("If a job fits by borrowing.", KUEUE_DEFAULTS.whenCanBorrow)),
  whenCanPreempt: search
    .optional()
    .describe(withDefault("If a job fits by preempting.", KUEUE_DEFAULTS.whenCanPreempt)),
  preference: z
    .enum(["BorrowingOverPreemption", "PreemptionOverBorrowing"])
    .optional()
    .describe("What to do once every flavor has been tried."),
});

/** From the mildest to the strictest. */
export const STOP_POLICIES = ["None", "Hold", "HoldAndDrain"] as const;

const stopPolicy = z.enum(STOP_POLICIES).default("None");

const queue = z.strictObject({
  namespaces: z.array(dnsLabel).min(1).describe("The tenants. Each gets a LocalQueue of this queue's name."),
  flavors: z.array(dnsSubdomain).min(1).describe("The flavors that quotas may name, in the order that Kueue tries."),
  cohort: dnsSubdomain.optional().describe("Queues of one cohort lend each other the quota that they do not use."),
  queueingStrategy: z
    .enum(["BestEffortFIFO", "StrictFIFO"])
    .optional()
    .describe("With `StrictFIFO`, a job that does not fit holds up later ones. Kueue's default is `BestEffortFIFO`."),
  preemption: preemption.optional().describe("When a waiting job may stop running ones."),
  flavorFungibility: flavorFungibility.optional().describe("When Kueue goes on to the next flavor."),
  fairSharing: z
    .strictObject({ weight: quantity.describe("This queue's weight. 0 puts it last.") })
    .optional()
    .describe(
      "Its share of the cohort's unused quota, where Kueue's configuration turns fair sharing on, as `install` does.",
    ),
  admissionScope: z
    .strictObject({
      admissionMode: z
        .enum(["UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing"])
        .describe("With the first, the tenant that has used least of late goes first."),
    })
    .optional()
    .describe("How the queue's tenants share it. Kueue's own configuration must have `admissionFairSharing`."),
  stopPolicy: stopPolicy.describe("`Hold` admits no more jobs. `HoldAndDrain` also stops those that run."),
});

export const sharedShape = {
  mode: z
    .enum(["ocm", "direct", "local"])
    .describe(
      "`direct`: the hub dispatches jobs with tokens that Flotilla makes. `ocm`: it does so through Open Cluster Management. `local`: each cluster runs its own jobs.",
    ),
  namespace: dnsLabel.default("kueue-system").describe("The namespace in which Kueue is installed."),
  configMap: dnsSubdomain
    .default("kueue-manager-config")
    .describe("The ConfigMap with the configuration of a Kueue that you have installed. The preflight reads it."),
  frameworks: z
    .array(z.enum(Object.keys(FRAMEWORKS) as [FrameworkName, ...FrameworkName[]]))
    .min(1)
    .default(["batch/job"])
    .describe("The kinds of job, as in Kueue's `integrations.frameworks`. The hub's Kueue must enable exactly these."),
  flavors: z.record(dnsSubdomain, flavor).default({}).describe("The kinds of node, by name."),
  queues: z.record(dnsLabel, queue).default({}).describe("The queues, by name."),
  existingNamespaces: z
    .array(dnsLabel)
    .default([])
    .describe("Tenant namespaces that somebody else makes. They are required, and left as they are."),
};

const limitedQuota = z.strictObject({
  nominalQuota: quantity.describe("The queue's own amount."),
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

export const quotas = z
  .record(dnsLabel, z.record(dnsSubdomain, flavorQuota))
  .default({})
  .describe("By queue, then flavor, then resource: a quantity, or a map with limits on borrowing and lending.");

export const clusterStopPolicy = stopPolicy.describe(
  "Stops every queue on this cluster alone, as for maintenance. Where a queue's own is stricter, that holds.",
);

export type SharedSettings = z.output<z.ZodObject<typeof sharedShape>>;
export type Flavor = z.output<typeof flavor>;
export type Queue = z.output<typeof queue>;
export type Quota = z.output<typeof limitedQuota>;
export type Quotas = z.output<typeof quotas>;
export type StopPolicy = (typeof STOP_POLICIES)[number];

/** What one cluster offers. */
export interface Capacity {
  readonly quotas: Quotas;
  readonly stopPolicy: StopPolicy;
}
