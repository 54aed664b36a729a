// The package's public API. A component's own index.ts also exports what a fleet needs of it.
export {
  type ApiRequirement,
  IMAGES,
  type ImageSettings,
  type ObjectRequirement,
  type Patches,
  type Problem,
  ProblemsError,
  type Requirement,
  type WorkloadOptions,
} from "./common";
export { DevicePlugin, type DevicePluginArgs, devicePluginRequirements } from "./device-plugin";
export { type KiloGateway, KiloMesh, type KiloMeshArgs, kiloRequirements } from "./kilo";
export {
  KueueAddonHub,
  type KueueAddonHubArgs,
  KueueAddonSpoke,
  type KueueAddonSpokeArgs,
  type KueueWorker,
  kueueAddonHubRequirements,
  kueueAddonSpokeRequirements,
} from "./kueue";
export { NODE_AGENT_LABELS, NodeAgentStack, type NodeAgentStackArgs, nodeAgentStackRequirements } from "./node-agent";
export {
  NodeFeatureDiscovery,
  type NodeFeatureDiscoveryArgs,
  nodeFeatureDiscoveryRequirements,
} from "./node-feature-discovery";
export { type NovaAccount, NovaScheduler, type NovaSchedulerArgs, novaSchedulerRequirements } from "./nova-scheduler";
