import { z } from "zod";
import { dnsLabel, labelKey } from "../../../components/common";
import { ocmSettings } from "../../../components/kueue/args";
import { clusterStopPolicy, quotas, sharedShape } from "../../../components/kueue/settings";

const fleetSettings = z.strictObject({ ...sharedShape, ocm: ocmSettings.optional().describe("For `ocm` mode alone.") });

export const clusterSettings = z.strictObject({
  quotas,
  stopPolicy: clusterStopPolicy,
  existingNamespaces: z
    .array(dnsLabel)
    .default([])
    .describe("Tenant namespaces that somebody else makes on this cluster, besides those of `flotilla:kueue`."),
  externalResources: z
    .array(labelKey)
    .default([])
    .describe("Resources in `quotas` that come neither from the kubelet nor from this cluster's `devicePlugin`."),
  managedCluster: dnsLabel
    .optional()
    .describe("In `ocm` mode, the name under which this spoke has joined the hub. By default its `id`."),
});

export const stackShape = { kueue: fleetSettings.optional().describe("The fleet's job queues.") };

export const clusterShape = {
  kueue: clusterSettings.optional().describe("This cluster's part in the queues of `flotilla:kueue`."),
};

export type FleetKueue = z.output<typeof fleetSettings>;
export type ClusterKueue = z.output<typeof clusterSettings>;
