/** The defaults that the schema cannot fill in, because a check or the plugin must know whether the key was given. */
export const DEFAULTS = {
  namespace: "nvidia-device-plugin",
  staticNamespace: "kube-system",
  runtimeClass: "nvidia",
  fallbacks: ["named", "single"],
  // The plugin's own. If Flotilla set them, they would override every config.
  migStrategy: "none",
  deviceListStrategy: "envvar",
} as const;
