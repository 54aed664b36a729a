import { z } from "zod";
import { dnsSubdomain, labelKey, labels, taint, toleration } from "../../common";

const nodeLabels = labels.describe("The labels of this flavor's nodes. Admitted pods get them as a selector.");
const nodeTaints = z.array(taint).max(8).describe("Only jobs that tolerate these taints get this flavor.");
const tolerations = z.array(toleration).max(8).describe("Added to admitted pods.");
const topologyName = dnsSubdomain
  .optional()
  .describe(
    "One of `topologies`, or a Topology that exists. Once it is set, Kueue refuses changes to it, the labels and the tolerations.",
  );

export const flavor = z.strictObject({
  nodeLabels: nodeLabels.default({}),
  nodeTaints: nodeTaints.default([]),
  tolerations: tolerations.default([]),
  topologyName,
});

export const ownFlavors = z
  .record(
    dnsSubdomain,
    z.strictObject({
      nodeLabels: nodeLabels.optional(),
      nodeTaints: nodeTaints.optional(),
      tolerations: tolerations.optional(),
      topologyName,
    }),
  )
  .optional()
  .describe("What differs on this cluster, by flavor. Each key replaces the shared flavor's key whole.");

export const topology = z.strictObject({
  levels: z
    .array(z.strictObject({ nodeLabel: labelKey.describe("The label whose values name the parts of this level.") }))
    .min(1)
    .max(16)
    .describe("From the widest to the narrowest, such as block, rack and host. They cannot change."),
});

export type Flavor = z.output<typeof flavor>;
export type Topology = z.output<typeof topology>;
