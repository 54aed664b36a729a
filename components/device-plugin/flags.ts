import { deepMerge, type Path, valueAt } from "../common";
import type { Daemon, Settings } from "./args";
import type { Config, Flags } from "./config-format";

/** A setting that reaches the programs as a variable. Once set, it overrides every config. */
interface GlobalFlag {
  readonly setting: Path;
  readonly variable: string;
  readonly readers: readonly Daemon[];
  /** Where a config says the same, below its `flags`. */
  readonly flag?: Path;
}

function global(setting: string, variable: string, readers: Daemon[], flag: string | null = setting): GlobalFlag {
  return { setting: setting.split("."), variable, readers, flag: flag?.split(".") };
}

export const GLOBAL_FLAGS: readonly GlobalFlag[] = [
  global("migStrategy", "MIG_STRATEGY", ["plugin", "gfd", "mps"]),
  global("failOnInitError", "FAIL_ON_INIT_ERROR", ["plugin", "gfd"]),
  global("deviceDiscoveryStrategy", "DEVICE_DISCOVERY_STRATEGY", ["plugin", "gfd"]),
  global("compatWithCPUManager", "PASS_DEVICE_SPECS", ["plugin"], "plugin.passDeviceSpecs"),
  global("deviceListStrategy", "DEVICE_LIST_STRATEGY", ["plugin"], "plugin.deviceListStrategy"),
  global("deviceIDStrategy", "DEVICE_ID_STRATEGY", ["plugin"], "plugin.deviceIDStrategy"),
  global("nvidiaDriverRoot", "NVIDIA_DRIVER_ROOT", ["plugin"]),
  global("nvidiaDevRoot", "NVIDIA_DEV_ROOT", ["plugin"]),
  global("gdrcopyEnabled", "GDRCOPY_ENABLED", ["plugin"]),
  global("gdsEnabled", "GDS_ENABLED", ["plugin"]),
  global("mofedEnabled", "MOFED_ENABLED", ["plugin"]),
  global("cdi.nvidiaHookPath", "NVIDIA_CDI_HOOK_PATH", ["plugin"], "plugin.nvidiaCTKPath"),
  global("cdi.featureFlags", "CDI_FEATURE_FLAGS", ["plugin"], null),
  global("gfd.noTimestamp", "GFD_NO_TIMESTAMP", ["gfd"]),
  global("gfd.sleepInterval", "GFD_SLEEP_INTERVAL", ["gfd"]),
];

/** The global flags that are set, with their values. */
export function givenFlags(settings: Settings): (GlobalFlag & { readonly value: unknown })[] {
  return GLOBAL_FLAGS.flatMap((each) => {
    const value = valueAt(settings, each.setting);
    return value === undefined ? [] : [{ ...each, value }];
  });
}

/** A flag's value as its variable holds it. */
export function flagText(value: unknown): string {
  return [value].flat().join(",");
}

/** The flags that hold on a node with this config. */
export function effectiveFlags(settings: Settings, config: Config): Flags {
  return givenFlags(settings).reduce<Flags>(
    (flags, { flag, value }) =>
      flag ? deepMerge(flags, flag.reduceRight((inner, key) => ({ [key]: inner }), value) as Flags) : flags,
    config.flags ?? {},
  );
}
