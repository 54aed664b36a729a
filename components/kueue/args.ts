import * as pulumi from "@pulumi/pulumi";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { dnsLabel, dnsSubdomain, generationArg, input, refusal, scopeShape, workloadOptions } from "../common";
import { capacityShape, sharedShape } from "./settings";

/** Kueue refuses a kubeconfig with any other host, and sends no token without TLS. */
function isDialable(address: string): boolean {
  if (!/^https:\/\/[^\s@?#\\]+$/.test(address) || !URL.canParse(address)) return false;
  const { hostname } = new URL(address);
  if (hostname.startsWith("[")) return /\]:\d/.test(address) && ipaddr.isValid(hostname.slice(1, -1));
  return dnsSubdomain.safeParse(hostname).success;
}

export const dialableAddress = z
  .string()
  .refine(
    isDialable,
    refusal(
      "Kueue does not dial this address.",
      "Write it as https://host:port, where the host is an IP address or a DNS name with no underscore.",
    ),
  );

const resource: z.ZodType<pulumi.Resource, pulumi.Resource> = z
  .any()
  .refine(pulumi.Resource.isInstance, refusal("This is not a resource.", "Pass the resource itself."));

export const ocmSettings = z.strictObject({
  namespace: dnsLabel
    .default("open-cluster-management-addon")
    .describe("The hub's namespace for the add-on's controller. It must exist."),
  clusterSet: dnsLabel.default("global").describe("A ManagedClusterSet that holds every spoke."),
  bindClusterSet: z
    .boolean()
    .default(true)
    .describe("Whether Flotilla binds that set to Kueue's namespace. If not, the binding must exist."),
  clusterProxy: z
    .strictObject({
      url: dialableAddress.describe("Its user server, whose certificate must chain to the hub cluster's CA."),
      impersonation: z
        .boolean()
        .default(false)
        .describe("Act on spokes as the controller's own account, with no token for each spoke."),
    })
    .optional()
    .describe("Reach spokes through OCM's cluster-proxy, and not at the addresses that they have registered."),
  controller: workloadOptions.prefault({}).describe("Workload options of the add-on's controller."),
});

const connection = z.strictObject({
  apiServer: input(dialableAddress).describe("The address at which the hub's pods reach the spoke."),
  tlsServerName: input(dnsSubdomain).optional().describe("The name in its certificate, if the address is not in it."),
  certificateAuthorityData: input(z.base64().min(1)).describe("The spoke's CA, as PEM in base64."),
  token: input(z.string().min(1)).describe("The token of the hub's account on the spoke."),
  dependsOn: z.array(resource).default([]).describe("What must exist before the hub connects."),
});

const worker = z.strictObject({
  ...capacityShape,
  connection: connection.optional().describe("How the hub reaches it. For `direct` mode alone."),
  connectedElsewhere: z
    .boolean()
    .optional()
    .describe("In place of `connection`: another stack makes its MultiKueueCluster."),
  delivered: z
    .array(z.record(z.string(), z.unknown()))
    .optional()
    .describe("The objects that it gets in `ocm` mode, if its patches have changed any."),
  hasPatchedQuota: z
    .boolean()
    .optional()
    .describe("Its patches have changed a quota, so the hub refuses no Job in its queues."),
});

export const hubArgs = z.strictObject({
  ...sharedShape,
  mode: z.enum(["ocm", "direct"]).describe("How the hub reaches its spokes."),
  ...capacityShape,
  uncountedResources: z
    .array(z.string())
    .optional()
    .describe(
      "If you know the configuration of the hub's Kueue: the starts of the resource names that it leaves out or replaces. A Job that asks for any other resource without quota is then refused.",
    ),
  ocm: ocmSettings.optional().describe("For `ocm` mode alone."),
  spokes: z
    .record(dnsLabel, worker)
    .default({})
    .describe("Each spoke's `worker`. In `ocm` mode, the key is the name of its ManagedCluster."),
  ...scopeShape,
});

export const spokeArgs = z.strictObject({
  ...sharedShape,
  ...capacityShape,
  hubAccess: z
    .strictObject({
      apiServer: connection.shape.apiServer,
      tlsServerName: connection.shape.tlsServerName,
      generation: generationArg.describe("Raise it to replace the token."),
      dependsOn: z.array(resource).default([]).describe("What must exist before the token is made, such as a VPN."),
    })
    .optional()
    .describe("How the hub reaches this spoke. For `direct` mode alone, which requires it."),
  ...scopeShape,
});

export type KueueAddonHubArgs = z.input<typeof hubArgs>;
export type KueueAddonSpokeArgs = z.input<typeof spokeArgs>;
export type HubSettings = z.output<typeof hubArgs>;
export type SpokeSettings = z.output<typeof spokeArgs>;
export type OcmSettings = z.output<typeof ocmSettings>;
export type Connection = z.output<typeof connection>;

/** All that a hub needs to know of one spoke. */
export type KueueWorker = z.output<typeof worker>;

export function ocmOf({ ocm }: Pick<HubSettings, "ocm">): OcmSettings {
  return ocm ?? ocmSettings.parse({});
}
