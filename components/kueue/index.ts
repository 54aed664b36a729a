export type { KueueAddonHubArgs, KueueAddonSpokeArgs, KueueWorker } from "./args";
export { KueueAddonHub } from "./hub";
export { kueueAddonHubRequirements, kueueAddonSpokeRequirements } from "./requirements";
export { KueueAddonSpoke } from "./spoke";
