/** The release of NVIDIA/k8s-device-plugin that brought each program, variable and config key that Flotilla uses. */
import {
  chosenImage,
  formatPath,
  IMAGES,
  type ImageSettings,
  isBefore,
  type Path,
  startsWith,
  type Use,
  valueAt,
} from "../common";
import type { Settings } from "./args";
import type { Config } from "./config-format";
import { flagText, givenFlags } from "./flags";
import { configsOf, daemonsOf, type Usage } from "./usage";

/** Before it, the plugin took its options from its arguments alone. */
const FIRST_WITH_VARIABLES = "v0.9.0";

/** The variables that came later than their key in a config, or have none. */
const LATE_VARIABLES: Readonly<Record<string, string>> = {
  NVIDIA_CDI_HOOK_PATH: "v0.16.0",
  CDI_FEATURE_FLAGS: "v0.18.1",
};

/** The one release that takes a config's `deviceListStrategy` as a list alone. Earlier ones take no list. */
const LISTS_ONLY = { first: "v0.14.0", mended: "v0.14.1" };

interface Addition {
  /** In a config. */
  readonly key: Path;
  readonly since: string;
  /** False for a value that asks for what older releases do anyway. */
  readonly matters: (value: unknown) => boolean;
}

function added(since: string, key: string, matters: Addition["matters"] = (value) => value !== false): Addition {
  return { key: key.split("."), since, matters };
}

function holds(choice: string): Addition["matters"] {
  return (value) => [value].flat().includes(choice);
}

function hasItems(least: number): Addition["matters"] {
  return (value) => Array.isArray(value) && value.length >= least;
}

/** From the oldest to the newest. Other keys are as old as the programs that read them. */
const ADDITIONS: readonly Addition[] = [
  added("v0.13.0", "flags.gdsEnabled"),
  added("v0.13.0", "flags.mofedEnabled"),
  added("v0.14.0", "flags.plugin.cdiAnnotationPrefix"),
  added("v0.14.0", "flags.plugin.containerDriverRoot"),
  added("v0.14.0", "flags.plugin.nvidiaCTKPath"),
  added("v0.14.0", "flags.plugin.deviceListStrategy", hasItems(2)),
  added("v0.14.0", "flags.plugin.deviceListStrategy", holds("cdi-annotations")),
  added("v0.15.0", "flags.plugin.deviceListStrategy", holds("cdi-cri")),
  added("v0.15.0", "sharing.mps"),
  added("v0.16.0", "flags.nvidiaDevRoot"),
  added("v0.16.0", "flags.deviceDiscoveryStrategy", (value) => value !== "auto"),
  added("v0.17.0", "imex.channelIDs", hasItems(1)),
  added("v0.18.0", "flags.gdrcopyEnabled"),
  added("v0.19.0", "flags.gfd.sleepInterval", holds("infinite")),
  added("v0.20.0", "flags.plugin.sharedDevicesAllocationPolicy", holds("packed")),
  added("v0.20.0", "sharing.mps.failRequestsGreaterThanOne", (value) => value === false),
];

function hasTagBefore(images: ImageSettings, version: string): boolean {
  return isBefore(chosenImage(images, "devicePlugin", IMAGES.devicePlugin).tag, version);
}

/** Such a release of feature discovery writes its labels to a file, unless it is told to use the NodeFeature API. */
export function writesFileByDefault(images: ImageSettings): boolean {
  return hasTagBefore(images, "v0.19.0");
}

function useOf(path: Path, value: unknown, since: string): Use {
  const isMap = typeof value === "object" && !Array.isArray(value);
  const key = formatPath(path);
  return { what: isMap ? key : `${key}: ${flagText(value)}`, since, without: `remove ${key}` };
}

function* programUses(settings: Settings, usage: Usage): Iterable<Use> {
  const daemons = daemonsOf(settings, usage);
  const configs = settings.existingConfigMap === undefined ? "configs" : "existingConfigMap";
  if (usage.configs) yield { what: "the program config-manager", since: "v0.12.0", without: `remove ${configs}` };
  if (settings.fallbackStrategies?.includes("empty"))
    yield { what: "the fallback strategy empty", since: "v0.12.2", without: "set defaultConfig in its place" };
  if (daemons.includes("gfd"))
    yield { what: "the program gpu-feature-discovery", since: "v0.15.0", without: "remove gfd" };
  if (daemons.includes("mps"))
    yield { what: "the program mps-control-daemon", since: "v0.15.0", without: "do without MPS" };
}

function* variableUses(settings: Settings): Iterable<Use> {
  for (const { setting, variable, flag, value } of givenFlags(settings)) {
    const additions = ADDITIONS.filter(({ key }) => flag && startsWith(key, ["flags", ...flag]));
    const since = LATE_VARIABLES[variable] ?? additions.findLast(({ matters }) => matters(value))?.since;
    yield useOf(setting, value, since ?? FIRST_WITH_VARIABLES);
  }
}

function* configUses(images: ImageSettings, at: Path, config: Config): Iterable<Use> {
  for (const { key, since, matters } of ADDITIONS) {
    const value = valueAt(config, key);
    if (value !== undefined && matters(value)) yield useOf([...at, ...key], value, since);
  }
  const strategy = config.flags?.plugin?.deviceListStrategy;
  const key = formatPath([...at, "flags", "plugin", "deviceListStrategy"]);
  if (Array.isArray(strategy) && strategy.length === 1)
    yield { what: `${key} as a list`, since: LISTS_ONLY.first, without: "write it without brackets" };
  if (typeof strategy === "string" && !hasTagBefore(images, LISTS_ONLY.first))
    yield { what: `${key} as one word`, since: LISTS_ONLY.mended, without: "write it as a list" };
}

/** Older releases advertise a profile with a suffix under another name, or under none. */
function* profileUses(settings: Settings): Iterable<Use> {
  const shared = [...configsOf(settings).values()].flatMap(({ sharing }) => sharing?.timeSlicing?.resources ?? []);
  for (const name of new Set([...(settings.migProfiles ?? []), ...shared.map((resource) => resource.name)])) {
    const what = `a resource of its own for ${name}`;
    if (/gb[+.]me$/.test(name)) yield { what, since: "v0.13.0" };
    else if (/gb[-+.]/.test(name)) yield { what, since: "v0.20.0" };
  }
}

/** All that these settings ask of the image. */
export function usesOf(settings: Settings, images: ImageSettings, usage: Usage): Use[] {
  return [
    ...programUses(settings, usage),
    ...variableUses(settings),
    ...[...configsOf(settings)].flatMap(([name, config]) => [...configUses(images, ["configs", name], config)]),
    ...profileUses(settings),
  ];
}
