/** The rules for one config that its schema cannot state. Upstream would crash on these, or silently ignore them. */
import { posix } from "node:path";
import { error, formatPath, type Path, type Problem, type Problems, suggest, under, valueAt } from "../common";
import { declaredMigResources, GPU, isComputeSlice, isMigResource, qualified, SHARED } from "./advertised";
import type { Settings } from "./args";
import type { Config, Flags, SharingMethod } from "./config-format";
import { effectiveFlags, flagText, givenFlags } from "./flags";
import { FEATURES_FOLDER, folder, mpsRootOf } from "./usage";
import { warning } from "./warnings";

/** The most clients that the MPS daemon takes, from compute capability 7.5 and below it. */
const MPS_REPLICAS = { most: 48, mostOnOldGpus: 16 };

export const VFIO_PROBLEM = error(
  "cannot-start",
  ["deviceDiscoveryStrategy"],
  "Only feature discovery knows vfio, and the plugin would exit.",
  "Use auto, nvml or tegra, or set plugin: false.",
);

/** `name` is a profile or a resource. */
export function computeSliceProblem(path: Path, name: string): Problem {
  const cause = `${name} names a compute slice of a partition. The plugin advertises whole partitions alone, and under migStrategy: mixed it exits on a node that has a smaller slice.`;
  const fix = `Give each partition one compute instance of its full size, and write ${name.replace(/\d+c\./, "")}.`;
  return error("invalid-value", path, cause, fix);
}

function* checkResourceName(settings: Settings, { migStrategy }: Flags, name: string): Problems {
  if (name === GPU) return;
  const declared = declaredMigResources(settings);
  if (isComputeSlice(name)) {
    yield computeSliceProblem(["name"], name);
  } else if (!isMigResource(name)) {
    const fix = `Use ${GPU}, or a partition such as nvidia.com/mig-1g.5gb, with a dot for any plus.`;
    yield error("no-effect", ["name"], "No node has a resource of this name, so nothing would be shared.", fix);
  } else if (migStrategy !== "mixed") {
    const fix = `Set flags.migStrategy: mixed, or share ${GPU}.`;
    yield error("conflict", ["name"], `${name} exists only under migStrategy: mixed.`, fix);
  } else if (declared.length > 0 && !declared.includes(name)) {
    yield error("unknown-name", ["name"], `${name} is not among migProfiles.`, suggest(name, declared));
  }
}

function* checkSharedResources(settings: Settings, flags: Flags, method: SharingMethod): Problems {
  const names = method.resources.map(({ name }) => qualified(name));
  for (const [index, { name: given, rename, devices = "all" }] of method.resources.entries()) {
    const name = qualified(given);
    const at = (key: string): Path => ["resources", index, key];
    yield* under(["resources", index], checkResourceName(settings, flags, name));
    if (names.indexOf(name) < index)
      yield error(
        "duplicate",
        at("name"),
        `${name} is listed twice, and only the larger count would hold.`,
        "Keep one entry.",
      );
    const shared = `${name}${SHARED}`;
    if (rename !== undefined && !(method.renameByDefault && qualified(rename) === shared))
      yield error(
        "no-effect",
        at("rename"),
        "Upstream discards this name.",
        `Remove it. renameByDefault: true gives ${shared}.`,
      );
    if (devices !== "all")
      yield error(
        "no-effect",
        at("devices"),
        "Upstream always shares all devices of a node.",
        "Remove it, or write all.",
      );
  }
}

function* checkMps({ migStrategy }: Flags, { resources }: SharingMethod): Problems {
  const { most, mostOnOldGpus } = MPS_REPLICAS;
  for (const [index, { replicas }] of resources.entries()) {
    const path = ["resources", index, "replicas"];
    const cause = `The MPS daemon exits above ${mostOnOldGpus} replicas on GPUs below compute capability 7.5, such as the V100.`;
    if (replicas > most)
      yield error("too-large", path, `The MPS daemon exits above ${most} replicas.`, `Use ${most} or fewer.`);
    else if (replicas > mostOnOldGpus)
      yield warning("device-plugin-mps-replicas", path, cause, `Use ${mostOnOldGpus} or fewer if a node has one.`);
  }
  const fix = "Use timeSlicing, or migStrategy: none.";
  if (migStrategy === "mixed") yield error("conflict", [], "The plugin exits on MPS with migStrategy: mixed.", fix);
  if (migStrategy === "single")
    yield warning("device-plugin-mps-with-mig", [], "MPS fails on each node whose GPUs are in MIG mode.", fix);
}

function* checkSharing(settings: Settings, flags: Flags, { timeSlicing, mps }: Config["sharing"] = {}): Problems {
  if (timeSlicing) yield* under(["timeSlicing"], checkSharedResources(settings, flags, timeSlicing));
  if (mps) yield* under(["mps"], [...checkSharedResources(settings, flags, mps), ...checkMps(flags, mps)]);
  if (timeSlicing && mps) {
    const fix = "Give each a config of its own, or remove one.";
    yield error("conflict", ["timeSlicing"], "Beside mps, upstream drops timeSlicing.", fix);
  }
}

function* checkGfdFlags(settings: Settings, { gfd = {}, useNodeFeatureAPI }: Flags): Problems {
  if (gfd.oneshot) {
    const cause = "The container would end, and be restarted for ever.";
    yield error("cannot-start", ["oneshot"], cause, "Use sleepInterval: infinite instead.");
  }
  if (useNodeFeatureAPI === false && gfd.outputFile && posix.dirname(folder(gfd.outputFile)) !== FEATURES_FOLDER)
    yield error(
      "no-effect",
      ["outputFile"],
      "Node Feature Discovery would never see this file.",
      `Put it in ${FEATURES_FOLDER}.`,
    );
  if (!settings.gfd && Object.keys(gfd).length > 0)
    yield warning(
      "device-plugin-unused-gfd-flags",
      [],
      "Feature discovery is off, so nothing reads this.",
      "Remove it, or add gfd: {}.",
    );
}

function sameValue(a: unknown, b: unknown): boolean {
  return flagText([a].flat().sort()) === flagText([b].flat().sort());
}

function* checkFlags(settings: Settings, flags: Flags): Problems {
  for (const { setting, flag, value } of givenFlags(settings)) {
    if (!flag || sameValue(valueAt(flags, flag) ?? value, value)) continue;
    const cause = `The component's own ${formatPath(setting)} is ${flagText(value)}, and overrides every config.`;
    yield error("conflict", flag, cause, "Remove one of the two. To vary it by node, set it in the configs alone.");
  }
  if (flags.mpsRoot !== undefined && folder(flags.mpsRoot) !== mpsRootOf(settings))
    yield error(
      "conflict",
      ["mpsRoot"],
      `This is overridden by mps.root, ${mpsRootOf(settings)}.`,
      "Set mps.root instead.",
    );
  if (settings.plugin && flags.deviceDiscoveryStrategy === "vfio") yield VFIO_PROBLEM;
  yield* under(["gfd"], checkGfdFlags(settings, flags));
}

/** Paths start at the config. */
export function* checkConfig(settings: Settings, config: Config): Problems {
  yield* under(["flags"], checkFlags(settings, config.flags ?? {}));
  yield* under(["sharing"], checkSharing(settings, effectiveFlags(settings, config), config.sharing));
  if (config.resources !== undefined)
    yield error(
      "no-effect",
      ["resources"],
      "Upstream has switched off the naming of resources, and drops this.",
      "Remove it.",
    );
}
