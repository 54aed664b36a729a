export {
  dialableAddress,
  type KueueAddonHubArgs,
  type KueueAddonSpokeArgs,
  type KueueWorker,
  ocmSettings,
} from "./args";
export { checkQueues, onlyIn } from "./check";
export { checkCoverage } from "./check-coverage";
export { checkCapacity } from "./check-quotas";
export { allTenants, checkExistingNamespaces } from "./check-settings";
export { FRAMEWORKS, KUEUE_GROUP, KUEUE_ITSELF } from "./frameworks";
export { HUB_TYPE, KueueAddonHub } from "./hub";
export { faultOfConfiguration } from "./kueue-config";
export { dispatchCheckName, KUEUE_API, type Manifest } from "./manifests";
export { DELIVERED_BY, patchedPayload, payloadOf, queuePlacementName } from "./ocm/manifests";
export { entryOf, flavorNamesOf, poolsOf, type Share, sharesOf, tenantsOf, usableResources } from "./quotas";
export { kueueAddonHubRequirements, kueueAddonSpokeRequirements } from "./requirements";
export {
  type Capacity,
  clusterStopPolicy,
  type Flavor,
  type Queue,
  quotas,
  type SharedSettings,
  sharedShape,
} from "./settings";
export { KueueAddonSpoke, SPOKE_TYPE } from "./spoke";
export { WARNINGS, warning } from "./warnings";
