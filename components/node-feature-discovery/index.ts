export { type NodeFeatureDiscoveryArgs, nodeFeatureDiscoverySettings, type Settings } from "./args";
export { checkNodeFeatureDiscovery } from "./check";
export { LABEL_PREFIX } from "./labels";
export { NodeFeatureDiscovery } from "./node-feature-discovery";
export { nodeFeatureDiscoveryRequirements } from "./requirements";
export { WARNINGS, warning } from "./warnings";
export { MASTER, PRUNE, WORKER } from "./workloads";
