import { nodeFeatureDiscoverySettings } from "../../../components/node-feature-discovery";
import type { ClusterWith } from "../../model";

export const keys = {
  cluster: {
    nodeFeatureDiscovery: nodeFeatureDiscoverySettings
      .optional()
      .describe("Node Feature Discovery, which labels each node with its hardware."),
  },
};

export type Cluster = ClusterWith<typeof keys>;
