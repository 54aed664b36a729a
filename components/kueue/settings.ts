/** What the hub and all spokes agree on, and what one cluster offers. */
import { z } from "zod";
import { canonical, dnsLabel, dnsSubdomain } from "../common";
import { FRAMEWORKS, type FrameworkName } from "./frameworks";
import { admissionCheck, ownChecks } from "./schema/checks";
import { flavor, ownFlavors, topology } from "./schema/flavors";
import { cohort, dispatchShape, priorityClass, queue, stopPolicy } from "./schema/queues";
import { cohortQuotas, quotas } from "./schema/quotas";
import { tenant } from "./schema/tenants";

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
  topologies: z
    .record(dnsSubdomain, topology)
    .default({})
    .describe("How nodes are grouped, for jobs whose pods must be near each other. A flavor names one."),
  queues: z.record(dnsSubdomain, queue).default({}).describe("The queues, by name."),
  cohorts: z
    .record(dnsSubdomain, cohort)
    .default({})
    .describe("The cohorts that have a parent or a weight. Any other needs no entry."),
  priorityClasses: z
    .record(dnsSubdomain, priorityClass)
    .default({})
    .describe("WorkloadPriorityClasses, by the name that jobs give in their label."),
  admissionChecks: z
    .record(dnsSubdomain, admissionCheck)
    .default({})
    .describe("Checks that a queue can put its jobs through, by name."),
  tenants: z.record(dnsLabel, tenant).default({}).describe("By namespace: its LocalQueues, members and security."),
  existingNamespaces: z
    .array(dnsLabel)
    .default([])
    .describe("Tenant namespaces that somebody else makes. They are required, and get only what `tenants` sets."),
  ...dispatchShape,
};

export const capacityShape = {
  quotas,
  cohortQuotas,
  stopPolicy: stopPolicy.describe(
    "Stops every queue on this cluster alone, as for maintenance. Where a queue's own is stricter, that holds.",
  ),
  ownFlavors,
  ownChecks,
};

export type SharedSettings = z.output<z.ZodObject<typeof sharedShape>>;

/** What one cluster offers. */
export type Capacity = z.output<z.ZodObject<typeof capacityShape>>;

/** Of settings that hold more. */
export function capacityIn({ quotas, cohortQuotas, stopPolicy, ownFlavors, ownChecks }: Capacity): Capacity {
  return canonical({ quotas, cohortQuotas, stopPolicy, ownFlavors, ownChecks });
}
