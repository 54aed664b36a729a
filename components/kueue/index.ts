export {
  dialableAddress,
  type KueueAddonHubArgs,
  type KueueAddonSpokeArgs,
  type KueueWorker,
  ocmSettings,
} from "./args";
export { checkHubCapacity, checkQueues, onlyIn } from "./checks";
export { checkCapacity } from "./checks/capacity";
export { checkCoverage } from "./checks/coverage";
export { checkShared } from "./checks/shared";
export { checkExistingNamespaces } from "./checks/tenants";
export { lineOf } from "./cohorts";
export { FRAMEWORKS, KUEUE_GROUP, KUEUE_ITSELF } from "./frameworks";
export { HUB_TYPE, KueueAddonHub, KueueRemoteHub } from "./hub";
export { dispatchCheckName } from "./hub-manifests";
export { CONFIG_KEY, configurationIn, faultOfConfiguration } from "./kueue-config";
export { allTenants, localQueuesOf, NAME_LABEL, namespacesOf } from "./local-queues";
export { DISPATCH_CONTROLLER, KUEUE_API, type Manifest, PROVISIONING_CONTROLLER, workerParts } from "./manifests";
export { type Narrowed, narrow } from "./narrow";
export {
  configurationFor,
  hubNeeds,
  type Need,
  OFF_BY_DEFAULT,
  ORCHESTRATION,
  SECTIONS,
  STRATEGIES,
  workerNeeds,
} from "./needs";
export { DELIVERED_BY, payloadOf, queuePlacementName } from "./ocm/manifests";
export { effectsOfPatches, foreseenEffects } from "./patched";
export { nominalSums, type Pool, poolsOf, type Route, routesOf } from "./pools";
export { entryOf, resourceNamesOf, type Share, sharesOf, UNLIMITED_PODS, usableResources } from "./quotas";
export { kueueAddonHubRequirements, kueueAddonSpokeRequirements } from "./requirements";
export type { Flavor } from "./schema/flavors";
export type { Queue } from "./schema/queues";
export { type Capacity, capacityShape, type SharedSettings, sharedShape } from "./settings";
export { KueueAddonSpoke, SPOKE_TYPE } from "./spoke";
export { refusesOversize } from "./submission";
export { PRIORITY_LABEL, QUEUE_LABEL } from "./submission/cel";
export { WARNINGS, warning } from "./warnings";
