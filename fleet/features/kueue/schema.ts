import { z } from "zod";
import { dnsLabel, labelKey } from "../../../components/common";
import { capacityShape, ocmSettings, sharedShape } from "../../../components/kueue";
import type { ClusterWith, StackWith } from "../../model";
import { install } from "./install/schema";

export const fleetSettings = z.strictObject({
  ...sharedShape,
  ocm: ocmSettings.optional().describe("For `ocm` mode alone."),
  install: install
    .optional()
    .describe("Installs Kueue itself, on each cluster that needs it. `{}` takes the defaults."),
});

const { ownFlavors, ownChecks, ...amounts } = capacityShape;

export const clusterSettings = z.strictObject({
  ...amounts,
  flavors: ownFlavors,
  admissionChecks: ownChecks,
  existingNamespaces: z
    .array(dnsLabel)
    .default([])
    .describe("Tenant namespaces that somebody else makes on this cluster, besides those of `flotilla:kueue`."),
  externalResources: z
    .array(labelKey)
    .default([])
    .describe("Resources in `quotas` that come neither from the kubelet nor from this cluster's `devicePlugin`."),
  install: install
    .optional()
    .describe("Merged over the fleet's `install`, or in its place. `false` leaves this cluster's Kueue to you."),
  managedCluster: dnsLabel
    .optional()
    .describe("In `ocm` mode, the name under which this spoke has joined the hub. By default its `id`."),
});

export const keys = {
  stack: { kueue: fleetSettings.optional().describe("The fleet's job queues.") },
  cluster: { kueue: clusterSettings.optional().describe("This cluster's part in the queues of `flotilla:kueue`.") },
};

export type FleetKueue = z.output<typeof fleetSettings>;
export type ClusterKueue = z.output<typeof clusterSettings>;
export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
