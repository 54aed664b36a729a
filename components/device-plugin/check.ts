import {
  ANY,
  checkImageAge,
  type Dropped,
  error,
  formatPath,
  isBuiltInNamespace,
  isDropped,
  type Path,
  type Problem,
  type Problems,
  type ScopeSettings,
  sortedEntries,
  suggest,
  undamaged,
  under,
} from "../common";
import { isComputeSlice, isMixed } from "./advertised";
import type { Settings } from "./args";
import { checkConfig, computeSliceProblem, VFIO_PROBLEM } from "./check-config";
import { readConfig } from "./config-format";
import { effectiveFlags, GLOBAL_FLAGS, givenFlags } from "./flags";
import { identityOf, namespaceOf } from "./names";
import { checkSecurity } from "./security";
import { configsOf, defaultConfigOf, driverRootOf, MPS_LABEL, possibleConfigs, type Usage, usageOf } from "./usage";
import { usesOf } from "./versions";

/** What the checks need of the settings that all components of a cluster share. */
export type Surroundings = Pick<ScopeSettings, "images" | "workloadDefaults">;

/** Variables that decide privileges and mounts, each with the key to set instead. */
const MANAGED_VARIABLES = new Map([
  ...GLOBAL_FLAGS.map(({ variable, setting }) => [variable, formatPath(setting)] as const),
  ["MPS_ROOT", "mps.root"],
  ["CONFIG_FILE", "configs"],
]);

function* checkEachConfig(settings: Settings): Problems {
  for (const [name, given] of sortedEntries(settings.configs)) {
    const { value, problems, dropped } = readConfig(given);
    const further = value ? [...checkConfig(settings, value)] : [];
    yield* under(["configs", name], [...problems, ...undamaged(dropped, further)]);
  }
}

/** A node's or the default's choice of a config. A name that is missing crashes the pod, with no fallback. */
export function checkConfigName({ configs, existingConfigMap }: Settings, path: Path, name: string): Problem[] {
  if (existingConfigMap !== undefined || Object.hasOwn(configs, name)) return [];
  const fix = suggest(name, Object.keys(configs), "Add it to the device plugin's configs, or remove this.");
  return [error("unknown-name", path, `There is no config "${name}".`, fix)];
}

function* checkDefault(settings: Settings): Problems {
  const { configs, defaultConfig, fallbackStrategies } = settings;
  if (defaultConfig !== undefined) {
    yield* checkConfigName(settings, ["defaultConfig"], defaultConfig);
    if (fallbackStrategies)
      yield error("no-effect", ["fallbackStrategies"], "With defaultConfig, no fallback is ever tried.", "Remove one.");
  } else if (defaultConfigOf(settings) === undefined) {
    const fix = `Set this to one of ${Object.keys(configs).sort().join(", ")}, or set fallbackStrategies: [empty].`;
    yield error(
      "missing-key",
      ["defaultConfig"],
      "A node that chooses no config would find none, and its pods would crash.",
      fix,
    );
  }
}

function* checkDriverRoots(settings: Settings): Problems {
  const roots = new Set(possibleConfigs(settings).map((config) => driverRootOf(effectiveFlags(settings, config))));
  if (roots.size === 1 || !settings.plugin) return;
  const cause = `Nodes would have different driver roots (${[...roots].sort().join(", ")}), but a DaemonSet mounts one on all.`;
  for (const [name, { flags = {} }] of configsOf(settings)) {
    if (driverRootOf(flags) !== "/")
      yield error(
        "conflict",
        ["configs", name, "flags", "nvidiaDriverRoot"],
        cause,
        "Set nvidiaDriverRoot once, beside configs.",
      );
  }
}

function* checkMpsLabel(settings: Settings, usage: Usage): Problems {
  if (!settings.plugin || !usage.mps || settings.gfd || settings.mps?.labelledElsewhere) return;
  const cause = `MPS needs feature discovery, which labels nodes ${MPS_LABEL}. Without that label the daemon never starts, and no GPU is advertised.`;
  yield error(
    "missing-key",
    ["gfd"],
    cause,
    "Add gfd: {}, or mps: { labelledElsewhere: true } if something else sets the label.",
  );
}

/** Keys that would do nothing. */
function* checkUnused(settings: Settings, usage: Usage): Problems {
  const { plugin, mps, cdi, migProfiles, existingConfigMap, migStrategy = "mixed" } = settings;
  const mixed = existingConfigMap
    ? migStrategy === "mixed"
    : possibleConfigs(settings).some((config) => isMixed(settings, config));
  const unused = (path: Path, why: string): Problem =>
    error("no-effect", path, `This does nothing, because ${why}.`, "Remove it.");
  for (const key of ["configManager", "fallbackStrategies"] as const)
    if (settings[key] && !usage.configs) yield unused([key], "there are no configs");
  if (plugin) {
    if (mps && !usage.mps) yield unused(["mps"], "no config has sharing.mps");
    if (cdi && !usage.cdi) yield unused(["cdi"], "no deviceListStrategy is cdi-annotations or cdi-cri");
    if (migProfiles && !mixed) yield unused(["migProfiles"], "no migStrategy is mixed");
    return;
  }
  for (const { setting, readers } of givenFlags(settings))
    if (!readers.includes("gfd")) yield unused(setting, "plugin is false");
  for (const key of ["mps", "migProfiles"] as const) if (settings[key]) yield unused([key], "plugin is false");
}

function* checkVariables(settings: Settings): Problems {
  const levels = [
    { path: [], env: settings.env },
    ...(["plugin", "gfd", "mps"] as const).map((key) => ({ path: [key], env: (settings[key] || undefined)?.env })),
  ];
  for (const { path, env = [] } of levels) {
    for (const [index, { name }] of env.entries()) {
      const key = MANAGED_VARIABLES.get(name);
      const cause = `${name} would override every config, and the pod would lack the privileges or mounts that it needs.`;
      if (key) yield error("conflict", [...path, "env", index, "name"], cause, `Set ${key} instead.`);
    }
  }
}

function* checkNames(settings: Settings): Problems {
  const { helmRelease, staticManifest, createNamespace } = settings;
  const namespace = namespaceOf(settings);
  if (helmRelease && staticManifest)
    yield error("conflict", ["staticManifest"], "helmRelease is given too.", "Keep the one that is installed.");
  if (helmRelease && identityOf(settings, "gfd").name === identityOf(settings, "plugin").name) {
    const cause =
      "The release's full name has over 61 characters, so the chart gives all three DaemonSets the same name.";
    yield error("too-large", ["helmRelease"], cause, "Uninstall the release, and deploy without helmRelease.");
  }
  if (createNamespace && isBuiltInNamespace(namespace))
    yield error(
      "conflict",
      ["createNamespace"],
      `The namespace ${namespace} belongs to Kubernetes.`,
      "Remove this key.",
    );
}

function* checkCombinations({ plugin, gfd, configs, existingConfigMap, deviceDiscoveryStrategy }: Settings): Problems {
  if (!plugin && !gfd) {
    const fix = "Add gfd: {}, or turn the whole component off.";
    yield error("missing-key", ["gfd"], "With plugin: false and no gfd, nothing would run.", fix);
  }
  if (existingConfigMap && Object.keys(configs).length > 0) {
    const cause = "configs is given too, and the pods read one ConfigMap.";
    yield error("conflict", ["existingConfigMap"], cause, "Remove one of the two.");
  }
  if (plugin && deviceDiscoveryStrategy === "vfio") yield VFIO_PROBLEM;
}

function checkProfiles({ migProfiles = [] }: Settings): Problem[] {
  return migProfiles.flatMap((name, index) =>
    isComputeSlice(name) ? computeSliceProblem(["migProfiles", index], name) : [],
  );
}

/** True if a faulty config was left out, which may be the one that is chosen. */
export function lacksConfig(dropped: Dropped): boolean {
  return isDropped(dropped, ["configs", ANY]);
}

export function checkDevicePlugin(settings: Settings & Surroundings, dropped: Dropped): Problem[] {
  const { images, workloadDefaults, configs } = settings;
  const usage = usageOf(settings);
  const whole =
    dropped.length === 0 && Object.values(configs).every((given) => readConfig(given).problems.length === 0);
  return [
    ...checkCombinations(settings),
    ...checkNames(settings),
    ...checkVariables(settings),
    ...checkProfiles(settings),
    ...checkEachConfig(settings),
    ...checkImageAge(images, "devicePlugin", usesOf(settings, images, usage)),
    ...checkSecurity(settings, workloadDefaults, usage),
    ...(lacksConfig(dropped) ? [] : checkDefault(settings)),
    ...checkMpsLabel(settings, usage),
    ...(whole ? [...checkDriverRoots(settings), ...checkUnused(settings, usage)] : []),
  ];
}
