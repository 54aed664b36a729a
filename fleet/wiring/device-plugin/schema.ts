import { z } from "zod";
import { configName, devicePluginSettings } from "../../../components/device-plugin/args";

export const clusterShape = {
  devicePlugin: devicePluginSettings.optional().describe("NVIDIA's device plugin, which offers GPUs to pods."),
};

export const nodeShape = {
  devicePlugin: z
    .strictObject({ config: configName.describe("One of the cluster's configs, in place of the default.") })
    .optional()
    .describe("What the device plugin does on this node."),
};
