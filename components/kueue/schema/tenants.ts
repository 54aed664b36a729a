import { z } from "zod";
import { dnsLabel, dnsSubdomain, labels } from "../../common";
import { fairSharing, STOP_POLICIES } from "./queues";

const subjects = z
  .array(
    z.strictObject({
      kind: z.enum(["Group", "User", "ServiceAccount"]).describe("As in a RoleBinding."),
      name: z.string().min(1).describe("As the clusters know it."),
      namespace: dnsLabel.optional().describe("A ServiceAccount's namespace. By default the tenant's."),
    }),
  )
  .default([]);

const localQueue = z.strictObject({
  clusterQueue: dnsSubdomain.optional().describe("The entry of `queues` that it feeds. By default that of its name."),
  fairSharing: fairSharing
    .optional()
    .describe("Its share among the queue's LocalQueues, if the queue's `admissionScope` goes by past use."),
  stopPolicy: z.enum(STOP_POLICIES).optional().describe("As a queue's `stopPolicy`, for this LocalQueue's jobs alone."),
});

export const tenant = z.strictObject({
  localQueues: z
    .record(dnsSubdomain, localQueue)
    .default({})
    .describe("By the name that jobs give in their label. One called `default` takes the jobs that give none."),
  submitters: subjects.describe("Who may submit and cancel jobs here. They may also do all that `viewers` may."),
  viewers: subjects.describe("Who may see this namespace's jobs, queues, pods and logs."),
  podSecurity: z
    .enum(["restricted", "baseline", "privileged"])
    .optional()
    .describe("The Pod Security level that the namespace enforces on every cluster."),
  labels: labels.default({}).describe("The namespace's labels, such as those that a `namespaceSelector` looks for."),
});

export type Tenant = z.output<typeof tenant>;
export type Subject = Tenant["submitters"][number];
export type LocalQueueSettings = z.output<typeof localQueue>;
