// The one list of the fleet's components. Each is exported under its stack key.
export { charts } from "./charts";
export { devicePlugin } from "./device-plugin";
export { kilo } from "./kilo";
export { kueue } from "./kueue";
export { nodeAgent } from "./node-agent";
export { nodeFeatureDiscovery } from "./node-feature-discovery";
export { novaScheduler } from "./nova-scheduler";
export { objects } from "./objects";
