export {
  type ApiRequirement,
  IMAGES,
  type ImageSettings,
  type ObjectRequirement,
  type Problem,
  ProblemsError,
  type Requirement,
  type WorkloadOptions,
} from "./common";
export * from "./device-plugin";
export * from "./kilo";
export * from "./kueue";
export * from "./node-agent";
export * from "./nova-scheduler";
