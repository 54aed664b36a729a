export { readStack } from "./engine";
export { Fleet, type FleetArgs, type FleetOutputs } from "./fleet";
export { checkClusters } from "./guard";
export { Plan, planFile } from "./plan";
export { FLEET_NAME } from "./recording/record-stack";
export type { RecordedResource, Recording } from "./recording/recording";
export { type Access, Site } from "./site";
export type { Cluster, Stack } from "./stack/stack";
