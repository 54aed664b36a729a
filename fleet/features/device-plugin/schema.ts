import { z } from "zod";
import { configName, devicePluginSettings } from "../../../components/device-plugin";
import type { ClusterWith, StackWith } from "../../model";

export const keys = {
  cluster: {
    devicePlugin: devicePluginSettings.optional().describe("NVIDIA's device plugin, which offers GPUs to pods."),
  },
  node: {
    devicePlugin: z
      .strictObject({ config: configName.describe("One of the cluster's configs, in place of the default.") })
      .optional()
      .describe("What the device plugin does on this node."),
  },
};

export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
