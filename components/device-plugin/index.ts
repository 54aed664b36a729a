export { mayAdvertise, resourceNames } from "./advertised";
export { GPU_PRESENT } from "./affinity";
export { configName, type DevicePluginArgs, devicePluginSettings } from "./args";
export { checkConfigName, checkDevicePlugin, lacksConfig } from "./check";
export { type DeployedDaemon, deployedDaemons } from "./deployed";
export { DevicePlugin } from "./device-plugin";
export { devicePluginRequirements, NFD, requirementsOf } from "./requirements";
export { CONFIG_LABEL } from "./usage";
export { WARNINGS, warning } from "./warnings";
