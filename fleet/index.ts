export { readStack } from "./engine";
export { FLEET_NAME, Fleet, type FleetArgs, type FleetOutputs } from "./fleet";
export { checkClusters } from "./guard";
export { Plan, planFile } from "./plan";
export type { RecordedResource, Recording } from "./recording/recording";
export { type Access, Site } from "./site";
export type { FullCluster as Cluster, FullStack as Stack } from "./stack/schema";
