export type { DevicePluginArgs } from "./args";
export { DevicePlugin } from "./device-plugin";
export { devicePluginRequirements } from "./requirements";
