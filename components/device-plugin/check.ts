import {
  ANY,
  type Dropped,
  error,
  formatPath,
  type ImageSettings,
  isDropped,
  type Path,
  type Problem,
  sortedEntries,
  suggest,
  undamaged,
  under,
} from "../common";
import { isMixed } from "./advertised";
import type { Settings } from "./args";
import { checkConfig, VFIO_PROBLEM } from "./check-config";
import { readConfig } from "./config-format";
import { effectiveFlags, GLOBAL_FLAGS, givenFlags } from "./flags";
import { identityOf, isBuiltIn, namespaceOf } from "./names";
import { configsOf, defaultConfigOf, driverRootOf, MPS_LABEL, possibleConfigs, type Usage, usageOf } from "./usage";

/** Variables that decide privileges and mounts, with the key that sets each in the open. */
const MANAGED_VARIABLES = new Map([
  ...GLOBAL_FLAGS.map(({ variable, setting }) => [variable, formatPath(setting)] as const),
  ["MPS_ROOT", "mps.root"],
  ["CONFIG_FILE", "configs"],
]);

function when(condition: unknown, path: Path, cause: string, fix: string): Problem[] {
  return condition ? [error(path, cause, fix)] : [];
}

function checkEachConfig(settings: Settings, images: ImageSettings): Problem[] {
  return sortedEntries(settings.configs).flatMap(([name, given]) => {
    const { value, problems, dropped } = readConfig(given);
    const further = value ? checkConfig(settings, images, value) : [];
    return under(["configs", name], [...problems, ...undamaged(dropped, further)]);
  });
}

/** A node's or the default's choice of a config. A name that is missing crashes the pod, with no fallback. */
export function checkConfigName({ configs, existingConfigMap }: Settings, path: Path, name: string): Problem[] {
  return when(
    existingConfigMap === undefined && !Object.hasOwn(configs, name),
    path,
    `There is no config "${name}".`,
    suggest(name, Object.keys(configs), "Add it to the device plugin's configs, or remove this."),
  );
}

function checkDefault(settings: Settings): Problem[] {
  const { configs, defaultConfig, fallbackStrategies } = settings;
  if (defaultConfig === undefined)
    return when(
      defaultConfigOf(settings) === undefined,
      ["defaultConfig"],
      "A node that chooses no config would find none, and its pods would crash.",
      `Set this to one of ${Object.keys(configs).sort().join(", ")}, or set fallbackStrategies: [empty].`,
    );
  return [
    ...checkConfigName(settings, ["defaultConfig"], defaultConfig),
    ...when(
      fallbackStrategies,
      ["fallbackStrategies"],
      "With defaultConfig, no fallback is ever tried.",
      "Remove one.",
    ),
  ];
}

function checkDriverRoots(settings: Settings): Problem[] {
  const roots = new Set(possibleConfigs(settings).map((config) => driverRootOf(effectiveFlags(settings, config))));
  if (roots.size === 1 || !settings.plugin) return [];
  return [...configsOf(settings)].flatMap(([name, { flags = {} }]) =>
    when(
      driverRootOf(flags) !== "/",
      ["configs", name, "flags", "nvidiaDriverRoot"],
      `Nodes would have different driver roots (${[...roots].sort().join(", ")}), but a DaemonSet mounts one on all.`,
      "Set nvidiaDriverRoot once, beside configs.",
    ),
  );
}

function checkMpsLabel(settings: Settings, usage: Usage): Problem[] {
  if (!settings.plugin || !usage.mps || settings.gfd || settings.mps?.labelledElsewhere) return [];
  return [
    error(
      ["gfd"],
      `MPS needs feature discovery, which labels nodes ${MPS_LABEL}. Without that label the daemon never starts, and no GPU is advertised.`,
      "Add gfd: {}, or mps: { labelledElsewhere: true } if something else sets the label.",
    ),
  ];
}

/** Keys that would do nothing. */
function checkUnused(settings: Settings, usage: Usage): Problem[] {
  const { plugin, mps, cdi, migProfiles, existingConfigMap, migStrategy = "mixed" } = settings;
  const mixed = existingConfigMap
    ? migStrategy === "mixed"
    : possibleConfigs(settings).some((config) => isMixed(settings, config));
  const unused = (condition: unknown, path: Path, why: string): Problem[] =>
    when(condition, path, `This does nothing, because ${why}.`, "Remove it.");
  const withoutConfigs = (["configManager", "fallbackStrategies"] as const).flatMap((key) =>
    unused(settings[key] && !usage.configs, [key], "there are no configs"),
  );
  if (plugin)
    return [
      ...withoutConfigs,
      ...unused(mps && !usage.mps, ["mps"], "no config has sharing.mps"),
      ...unused(cdi && !usage.cdi, ["cdi"], "no deviceListStrategy is cdi-annotations or cdi-cri"),
      ...unused(migProfiles && !mixed, ["migProfiles"], "no migStrategy is mixed"),
    ];
  const pluginOnly = givenFlags(settings).filter(({ readers }) => !readers.includes("gfd"));
  return [
    ...withoutConfigs,
    ...pluginOnly.flatMap(({ setting }) => unused(true, setting, "plugin is false")),
    ...(["mps", "migProfiles"] as const).flatMap((key) => unused(settings[key], [key], "plugin is false")),
  ];
}

function checkVariables(settings: Settings): Problem[] {
  const levels = [
    { path: [], env: settings.env },
    ...(["plugin", "gfd", "mps"] as const).map((key) => ({ path: [key], env: (settings[key] || undefined)?.env })),
  ];
  return levels.flatMap(({ path, env = [] }) =>
    env.flatMap(({ name }, index) =>
      when(
        MANAGED_VARIABLES.has(name),
        [...path, "env", index, "name"],
        `${name} would beat every config unchecked, with none of the privileges or mounts that it may need.`,
        `Set ${MANAGED_VARIABLES.get(name)} instead.`,
      ),
    ),
  );
}

function checkNames(settings: Settings): Problem[] {
  const { helmRelease, staticManifest, createNamespace } = settings;
  return [
    ...when(
      helmRelease && staticManifest,
      ["staticManifest"],
      "helmRelease is given too.",
      "Keep the one that is installed.",
    ),
    ...when(
      helmRelease && identityOf(settings, "gfd").name === identityOf(settings, "plugin").name,
      ["helmRelease"],
      "The release's full name has over 61 characters, so the chart gives all three DaemonSets the same name.",
      "Uninstall the release, and deploy without helmRelease.",
    ),
    ...when(
      createNamespace && isBuiltIn(namespaceOf(settings)),
      ["createNamespace"],
      `The namespace ${namespaceOf(settings)} belongs to Kubernetes.`,
      "Remove this key.",
    ),
  ];
}

/** True if a faulty config was left out, which may be the one that is chosen. */
export function lacksConfig(dropped: Dropped): boolean {
  return isDropped(dropped, ["configs", ANY]);
}

export function checkDevicePlugin(settings: Settings & { images: ImageSettings }, dropped: Dropped): Problem[] {
  const { images, plugin, gfd, configs, existingConfigMap, deviceDiscoveryStrategy } = settings;
  const usage = usageOf(settings);
  const whole =
    dropped.length === 0 && Object.values(configs).every((given) => readConfig(given).problems.length === 0);
  return [
    ...when(
      !plugin && !gfd,
      ["gfd"],
      "With plugin: false and no gfd, nothing would run.",
      "Add gfd: {}, or turn the whole component off.",
    ),
    ...when(
      existingConfigMap && Object.keys(configs).length > 0,
      ["existingConfigMap"],
      "configs is given too, and the pods read one ConfigMap.",
      "Remove one of the two.",
    ),
    ...(plugin && deviceDiscoveryStrategy === "vfio" ? [VFIO_PROBLEM] : []),
    ...checkNames(settings),
    ...checkVariables(settings),
    ...checkEachConfig(settings, images),
    ...(lacksConfig(dropped) ? [] : checkDefault(settings)),
    ...checkMpsLabel(settings, usage),
    ...(whole ? [...checkDriverRoots(settings), ...checkUnused(settings, usage)] : []),
  ];
}
