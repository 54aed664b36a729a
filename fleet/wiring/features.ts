import { devicePluginFeature } from "./device-plugin";
import type { Feature } from "./feature";
import { kiloFeature } from "./kilo";
import { kueueFeature } from "./kueue";
import { nodeAgentFeature } from "./node-agent";
import { novaSchedulerFeature } from "./nova-scheduler";

export const FEATURES: readonly Feature[] = [
  kiloFeature,
  devicePluginFeature,
  kueueFeature,
  nodeAgentFeature,
  novaSchedulerFeature,
];
