import { z } from "zod";
import { dnsLabel } from "../../../components/common";
import { gatewayShape, kiloNode, kiloShape } from "../../../components/kilo";
import type { ClusterWith, StackWith } from "../../model";

const gateway = z.strictObject({
  ...gatewayShape,
  privateKeyFrom: z
    .string()
    .min(1)
    .optional()
    .describe("The entry of `flotilla:secrets` with a key that peers already know, in place of a generated one."),
});

export const keys = {
  cluster: {
    kilo: z
      .strictObject({
        ...kiloShape,
        gateway: gateway.optional().describe("Makes the cluster one location, and links a spoke with the hub."),
        links: z
          .array(dnsLabel)
          .default([])
          .describe("Other spokes to link this one with. One side's entry is enough."),
      })
      .optional()
      .describe("Kilo, a WireGuard mesh within and between clusters."),
  },
  node: {
    kilo: kiloNode.optional().describe("The node's place in the Kilo mesh."),
  },
};

export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
