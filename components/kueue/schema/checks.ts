/** An admission check holds a job that has got its quota, until the check's controller passes it. */
import { z } from "zod";
import { dnsLabel, dnsSubdomain, labelKey, matching, scalarText } from "../../common";

const provisioningRequestConfig = z.strictObject({
  name: dnsLabel.optional().describe("The ProvisioningRequestConfig's name. By default the check's."),
  provisioningClassName: dnsSubdomain.describe("How the autoscaler provides the nodes."),
  parameters: z
    .record(z.string(), scalarText(z.string().max(255)))
    .optional()
    .describe("What that class takes, 100 at most."),
  managedResources: z
    .array(labelKey)
    .max(100)
    .optional()
    .describe("Only jobs that ask for one of these are checked. By default all jobs are."),
  retryStrategy: z
    .strictObject({
      backoffLimitCount: z.int32().min(0).optional().describe("How often to try again."),
      backoffBaseSeconds: z.int32().min(0).optional().describe("The first wait. Each later one is twice as long."),
      backoffMaxSeconds: z.int32().min(0).optional().describe("The longest wait."),
    })
    .optional()
    .describe("What to do when a request fails."),
  podSetUpdates: z
    .strictObject({
      nodeSelector: z
        .array(
          z.strictObject({
            key: labelKey.describe("The label."),
            valueFromProvisioningClassDetail: z.string().min(1).describe("The detail that holds its value."),
          }),
        )
        .max(8)
        .optional()
        .describe("Added to the pods' selector."),
    })
    .optional()
    .describe("Sends the pods to the nodes that were provided for them."),
  podSetMergePolicy: z
    .enum(["IdenticalPodTemplates", "IdenticalWorkloadSchedulingRequirements"])
    .optional()
    .describe("Which of a job's sets of pods are asked for as one."),
});

export const admissionCheck = z.strictObject({
  provisioningRequestConfig: provisioningRequestConfig
    .optional()
    .describe("Has the cluster's autoscaler provide a job's nodes before the job starts."),
  controllerName: z
    .string()
    .min(1)
    .optional()
    .describe("The controller of a check that somebody else runs. It cannot change."),
  parameters: z
    .strictObject({
      apiGroup: dnsSubdomain.describe("Its API group."),
      kind: matching("[A-Za-z]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?", "a kind", "Write it as Budget.").describe("Its kind."),
      name: dnsLabel.describe("Its name."),
    })
    .optional()
    .describe("The object that configures that controller."),
});

export const checkUses = z
  .array(
    z.union([
      dnsSubdomain,
      z.strictObject({
        name: dnsSubdomain.describe("The check."),
        onFlavors: z.array(dnsSubdomain).min(1).optional().describe("It applies only to jobs that get one of these."),
      }),
    ]),
  )
  .max(64);

export const ownChecks = z
  .record(dnsSubdomain, checkUses)
  .optional()
  .describe("By queue, the admission checks that apply on this cluster alone.");

export type AdmissionCheck = z.output<typeof admissionCheck>;
export type CheckUses = z.output<typeof checkUses>;
export type CheckUse = Exclude<CheckUses[number], string>;
