import { z } from "zod";
import { dnsLabel, dnsSubdomain, labelSelector, quantity, withDefault } from "../../common";
import { checkUses } from "./checks";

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

export const stopPolicy = z.enum(STOP_POLICIES).default("None");

export const fairSharing = z.strictObject({ weight: quantity.describe("Its weight. 0 puts it last.") });

const concurrentAdmissionPolicy = z.strictObject({
  migration: z
    .strictObject({
      mode: z
        .enum(["TryPreferredFlavors", "RetainFirstAdmission"])
        .describe("With the first, a running job starts over once an earlier flavor has room."),
      constraints: z
        .strictObject({
          lastAcceptableFlavorName: dnsSubdomain.optional().describe("A job moves to no flavor after this one."),
        })
        .optional()
        .describe("For `TryPreferredFlavors`."),
    })
    .describe("What happens after a job has got one flavor."),
});

export const DISPATCH_DEFAULTS = { headroom: 2, refuseOversizeJobs: true };

/** What only a hub that dispatches honours. It stands beside the queues, and a queue's own wins. */
export const dispatchShape = {
  headroom: z
    .number()
    .min(1)
    .max(1000)
    .optional()
    .describe(
      withDefault(
        "The hub offers its spokes this many times what a queue can reach there.",
        DISPATCH_DEFAULTS.headroom,
      ),
    ),
  refuseOversizeJobs: z
    .boolean()
    .optional()
    .describe(withDefault("The hub refuses a Job that fits on no spoke.", DISPATCH_DEFAULTS.refuseOversizeJobs)),
};

export const queue = z.strictObject({
  namespaces: z
    .array(dnsLabel)
    .default([])
    .describe("Each of these gets a LocalQueue of this queue's name. `tenants` can add others."),
  namespaceSelector: z
    .union([labelSelector, z.literal(false)])
    .optional()
    .describe(
      "The namespaces whose jobs it admits: `{}` for all, `false` for none. By default those in which the stack gives it a LocalQueue.",
    ),
  flavors: z.array(dnsSubdomain).min(1).describe("The flavors that quotas may name, in the order that Kueue tries."),
  cohort: dnsSubdomain.optional().describe("Queues of one cohort lend each other the quota that they do not use."),
  queueingStrategy: z
    .enum(["BestEffortFIFO", "StrictFIFO"])
    .optional()
    .describe("With `StrictFIFO`, a job that does not fit holds up later ones. Kueue's default is `BestEffortFIFO`."),
  preemption: preemption.optional().describe("When a waiting job may stop running ones."),
  flavorFungibility: flavorFungibility.optional().describe("When Kueue goes on to the next flavor."),
  fairSharing: fairSharing
    .optional()
    .describe("Its share of the cohort's unused quota. Kueue's own configuration must have `fairSharing`."),
  admissionScope: z
    .strictObject({
      admissionMode: z
        .enum(["UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing"])
        .describe("With the first, the tenant that has used least of late goes first."),
    })
    .optional()
    .describe("How the queue's tenants share it. Kueue's own configuration must have `admissionFairSharing`."),
  admissionChecks: checkUses
    .optional()
    .describe("What a job must pass on the cluster that runs it: names, or maps with `name` and `onFlavors`."),
  concurrentAdmissionPolicy: concurrentAdmissionPolicy
    .optional()
    .describe("Tries all flavors at once. It needs Kueue 0.18 or later, and cannot change."),
  stopPolicy: stopPolicy.describe("`Hold` admits no more jobs. `HoldAndDrain` also stops those that run."),
  ...dispatchShape,
});

export const cohort = z.strictObject({
  parentName: dnsSubdomain.optional().describe("The cohort within which it lends and borrows in turn."),
  fairSharing: fairSharing
    .optional()
    .describe("Its share of its parent's unused quota. Kueue's own configuration must have `fairSharing`."),
});

export const priorityClass = z.strictObject({
  value: z.int32().describe("Higher goes first. A job that names no class has its pods' priority, usually 0."),
  description: z.string().max(2048).optional().describe("When to use it."),
});

export type Queue = z.output<typeof queue>;
export type Cohort = z.output<typeof cohort>;
export type StopPolicy = (typeof STOP_POLICIES)[number];
