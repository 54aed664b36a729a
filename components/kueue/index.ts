export {
  dialableAddress,
  type KueueAddonHubArgs,
  type KueueAddonSpokeArgs,
  type KueueWorker,
  ocmSettings,
} from "./args";
export { checkQueues, onlyIn } from "./check";
export { checkCapacity } from "./check-quotas";
export { allTenants, checkExistingNamespaces } from "./check-settings";
export { KUEUE_GROUP } from "./frameworks";
export { HUB_TYPE, KueueAddonHub } from "./hub";
export { dispatchCheckName, KUEUE_API, type Manifest } from "./manifests";
export { DELIVERED_BY, payloadOf, queuePlacementName } from "./ocm/manifests";
export { flavorNamesOf, poolsOf, type Share, sharesOf, tenantsOf } from "./quotas";
export { kueueAddonHubRequirements, kueueAddonSpokeRequirements } from "./requirements";
export { type Capacity, clusterStopPolicy, quotas, type SharedSettings, sharedShape } from "./settings";
export { KueueAddonSpoke, SPOKE_TYPE } from "./spoke";
