/** What the configs really use. Privileges, mounts, RBAC and the MPS daemon all follow from this. */
import { posix } from "node:path";
import { sortedEntries } from "../common";
import { type Daemon, DEFAULT_MPS, type Settings } from "./args";
import { type Config, type Flags, readConfig } from "./config-format";
import { DEFAULTS } from "./defaults";
import { effectiveFlags } from "./flags";

export const CONFIG_LABEL = "nvidia.com/device-plugin.config";
export const MPS_LABEL = "nvidia.com/mps.capable";
export const FEATURES_FOLDER = "/etc/kubernetes/node-feature-discovery/features.d";

export interface Usage {
  /** There are configs to choose from, so each pod runs the config manager. */
  readonly configs: boolean;
  readonly mig: boolean;
  readonly mps: boolean;
  readonly cdi: boolean;
  readonly volumeMounts: boolean;
  readonly deviceSpecs: boolean;
  readonly featureApi: boolean;
  readonly featureFile: boolean;
  /** Absent unless the plugin must see the driver's files. */
  readonly driverRoot?: { readonly hostPath: string; readonly mountPaths: readonly string[] };
}

export function mpsRootOf({ mps = DEFAULT_MPS }: Settings): string {
  return folder(mps.root);
}

/** One spelling for each folder. */
export function folder(path: string): string {
  return posix.resolve("/", path);
}

export function fallbacksOf({ fallbackStrategies }: Settings) {
  return fallbackStrategies ?? DEFAULTS.fallbacks;
}

/** The configs that can be read, by name. */
export function configsOf({ configs }: Settings): Map<string, Config> {
  return new Map(
    sortedEntries(configs).flatMap(([name, given]) => {
      const { value } = readConfig(given);
      return value ? [[name, value] as const] : [];
    }),
  );
}

/** The config of a node that chooses none: its name, `""` for no file, or nothing if the pod would crash. */
export function defaultConfigOf(settings: Settings): string | undefined {
  const names = Object.keys(settings.configs);
  if (names.length === 0) return "";
  const found = {
    named: names.find((name) => name === "default"),
    single: names.length === 1 ? names[0] : undefined,
    empty: "",
  };
  const candidates = [settings.defaultConfig, ...fallbacksOf(settings).map((strategy) => found[strategy])];
  return candidates.find((name) => name !== undefined);
}

/** Every config that some node may run with. Anyone can label a node, so that is all of them. */
export function possibleConfigs(settings: Settings): Config[] {
  return [...configsOf(settings).values(), ...(defaultConfigOf(settings) === "" ? [{}] : [])];
}

/** The config of a node with these labels. */
export function configOn(settings: Settings, labels: Readonly<Record<string, string>>): Config {
  return configsOf(settings).get(labels[CONFIG_LABEL] || (defaultConfigOf(settings) ?? "")) ?? {};
}

function listStrategies({ plugin }: Flags): string[] {
  return [plugin?.deviceListStrategy ?? DEFAULTS.deviceListStrategy].flat();
}

export function driverRootOf({ nvidiaDriverRoot = "/" }: Flags): string {
  return folder(nvidiaDriverRoot);
}

/** An `existingConfigMap` cannot be read offline, so the pods get the privileges that the chart gives for any config. */
function assumedConfig({ mps }: Settings): Config {
  return {
    flags: { migStrategy: "single", plugin: { deviceListStrategy: "volume-mounts" } },
    sharing: mps && { mps: { resources: [] } },
  };
}

export function usageOf(settings: Settings): Usage {
  const external = settings.existingConfigMap !== undefined;
  const configs = external ? [assumedConfig(settings)] : possibleConfigs(settings);
  const flags = configs.map((config) => effectiveFlags(settings, config));
  const strategies = flags.flatMap(listStrategies);
  const cdi = strategies.some((strategy) => strategy.startsWith("cdi-"));
  const imex = configs.some((config) => config.imex?.channelIDs?.length);
  const hostPath = flags.map(driverRootOf).find((root) => root !== "/") ?? "/";
  const mountPaths = [...new Set(flags.map(({ plugin }) => folder(plugin?.containerDriverRoot ?? "/driver-root")))];
  const readsDriver = cdi || imex || hostPath !== "/" || settings.nvidiaDriverRoot !== undefined;
  return {
    configs: external || Object.keys(settings.configs).length > 0,
    mig: flags.some(({ migStrategy = DEFAULTS.migStrategy }) => migStrategy !== "none"),
    mps: configs.some(({ sharing }) => sharing?.mps),
    cdi,
    volumeMounts: strategies.includes("volume-mounts"),
    deviceSpecs: flags.some(({ plugin }) => plugin?.passDeviceSpecs),
    featureApi: flags.some(({ useNodeFeatureAPI }) => useNodeFeatureAPI !== false),
    featureFile: flags.some(({ useNodeFeatureAPI }) => useNodeFeatureAPI === false),
    driverRoot: readsDriver ? { hostPath, mountPaths } : undefined,
  };
}

/** The DaemonSets to deploy. */
export function daemonsOf({ plugin, gfd }: Settings, { mps }: Usage): Daemon[] {
  return (["plugin", "gfd", "mps"] as const).filter((daemon) => ({ plugin, gfd, mps: plugin && mps })[daemon]);
}
