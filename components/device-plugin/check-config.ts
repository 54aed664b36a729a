/** The rules for one config that its schema cannot state. Upstream would crash on these, or silently ignore them. */
import { posix } from "node:path";
import { error, formatPath, type ImageSettings, type Problem, suggest, under, valueAt, warning } from "../common";
import { declaredMigResources, GPU, isMigResource, qualified, SHARED } from "./advertised";
import type { Settings } from "./args";
import type { Config, Flags, SharingMethod } from "./config-format";
import { effectiveFlags, flagText, givenFlags } from "./flags";
import { FEATURES_FOLDER, folder, mpsRootOf } from "./usage";

/** The most clients that the MPS daemon takes, from compute capability 7.5 and below it. */
const MPS_REPLICAS = { most: 48, mostOnOldGpus: 16 };

export const VFIO_PROBLEM = error(
  ["deviceDiscoveryStrategy"],
  "Only feature discovery knows vfio, and the plugin would exit.",
  "Use auto, nvml or tegra, or set plugin: false.",
);

function checkResourceName(settings: Settings, { migStrategy }: Flags, name: string): Problem[] {
  const refuse = (cause: string, fix: string): Problem[] => [error(["name"], cause, fix)];
  if (name === GPU) return [];
  if (!isMigResource(name))
    return refuse(
      "No node has a resource of this name, so nothing would be shared.",
      `Use ${GPU}, or a partition such as nvidia.com/mig-1g.5gb, with a dot for any plus.`,
    );
  if (migStrategy !== "mixed")
    return refuse(`${name} exists only under migStrategy: mixed.`, `Set flags.migStrategy: mixed, or share ${GPU}.`);
  const declared = declaredMigResources(settings);
  if (declared.length === 0 || declared.includes(name)) return [];
  return refuse(`${name} is not among migProfiles.`, suggest(name, declared));
}

function checkSharedResources(settings: Settings, flags: Flags, method: SharingMethod): Problem[] {
  const names = method.resources.map(({ name }) => qualified(name));
  return method.resources.flatMap(({ name: given, rename, devices = "all" }, index) => {
    const name = qualified(given);
    const problems = checkResourceName(settings, flags, name);
    if (names.indexOf(name) < index)
      problems.push(
        error(["name"], `${name} is listed twice, and only the larger count would hold.`, "Keep one entry."),
      );
    if (rename !== undefined && !(method.renameByDefault && qualified(rename) === `${name}${SHARED}`))
      problems.push(
        error(["rename"], "Upstream discards this name.", `Remove it. renameByDefault: true gives ${name}${SHARED}.`),
      );
    if (devices !== "all")
      problems.push(
        error(["devices"], "Upstream shares all devices of a node, whatever this says.", "Remove it, or write all."),
      );
    return under(["resources", index], problems);
  });
}

function checkMps({ migStrategy }: Flags, { resources }: SharingMethod): Problem[] {
  const { most, mostOnOldGpus } = MPS_REPLICAS;
  const problems = resources.flatMap(({ replicas }, index) => {
    const path = ["resources", index, "replicas"];
    if (replicas > most) return [error(path, `The MPS daemon exits above ${most} replicas.`, `Use ${most} or fewer.`)];
    if (replicas <= mostOnOldGpus) return [];
    const cause = `The MPS daemon exits above ${mostOnOldGpus} replicas on GPUs below compute capability 7.5, such as the V100.`;
    return [warning(path, cause, `Use ${mostOnOldGpus} or fewer if a node has one.`)];
  });
  const fix = "Use timeSlicing, or migStrategy: none.";
  if (migStrategy === "mixed") problems.push(error([], "The plugin exits on MPS with migStrategy: mixed.", fix));
  if (migStrategy === "single") problems.push(warning([], "MPS fails on each node whose GPUs are in MIG mode.", fix));
  return problems;
}

function checkSharing(
  settings: Settings,
  flags: Flags,
  { timeSlicing, mps }: NonNullable<Config["sharing"]>,
): Problem[] {
  const problems = [
    ...under(["timeSlicing"], timeSlicing ? checkSharedResources(settings, flags, timeSlicing) : []),
    ...under(["mps"], mps ? [...checkSharedResources(settings, flags, mps), ...checkMps(flags, mps)] : []),
  ];
  if (timeSlicing && mps)
    problems.push(
      error(
        ["timeSlicing"],
        "Beside mps, upstream drops timeSlicing.",
        "Give each a config of its own, or remove one.",
      ),
    );
  return problems;
}

function checkGfdFlags(settings: Settings, { gfd = {}, useNodeFeatureAPI }: Flags): Problem[] {
  const problems: Problem[] = [];
  if (gfd.oneshot)
    problems.push(
      error(["oneshot"], "The container would end, and be restarted for ever.", "Use sleepInterval: infinite instead."),
    );
  if (useNodeFeatureAPI === false && gfd.outputFile && posix.dirname(folder(gfd.outputFile)) !== FEATURES_FOLDER)
    problems.push(
      error(["outputFile"], "Node Feature Discovery would never see this file.", `Put it in ${FEATURES_FOLDER}.`),
    );
  if (!settings.gfd && Object.keys(gfd).length > 0)
    problems.push(warning([], "Feature discovery is off, so nothing reads this.", "Remove it, or add gfd: {}."));
  return problems;
}

function sameValue(a: unknown, b: unknown): boolean {
  return flagText([a].flat().sort()) === flagText([b].flat().sort());
}

function checkFlags(settings: Settings, flags: Flags): Problem[] {
  const problems = givenFlags(settings).flatMap(({ setting, flag, value }) => {
    if (!flag || sameValue(valueAt(flags, flag) ?? value, value)) return [];
    const cause = `The component's own ${formatPath(setting)} is ${flagText(value)}, and beats every config.`;
    return [error(flag, cause, "Remove one of the two. To vary it by node, set it in the configs alone.")];
  });
  if (flags.mpsRoot !== undefined && folder(flags.mpsRoot) !== mpsRootOf(settings))
    problems.push(
      error(["mpsRoot"], `This is overridden by mps.root, ${mpsRootOf(settings)}.`, "Set mps.root instead."),
    );
  if (settings.plugin && flags.deviceDiscoveryStrategy === "vfio") problems.push(VFIO_PROBLEM);
  return [...problems, ...under(["gfd"], checkGfdFlags(settings, flags))];
}

/** Releases before v0.20.0 ignore these without a word. */
function checkRelease({ overrides }: ImageSettings, { flags, sharing }: Config): Problem[] {
  const tag = overrides?.devicePlugin?.tag ?? "";
  if (!/^v0\.1?\d\./.test(tag)) return [];
  const tooNew = (...path: string[]): Problem =>
    error(path, `The image ${tag} ignores this, which came with v0.20.0.`, "Remove it, or use a newer image.");
  return [
    ...(flags?.plugin?.sharedDevicesAllocationPolicy === "packed"
      ? [tooNew("flags", "plugin", "sharedDevicesAllocationPolicy")]
      : []),
    ...(sharing?.mps?.failRequestsGreaterThanOne === false
      ? [tooNew("sharing", "mps", "failRequestsGreaterThanOne")]
      : []),
  ];
}

/** Paths start at the config. */
export function checkConfig(settings: Settings, images: ImageSettings, config: Config): Problem[] {
  const problems = [
    ...under(["flags"], checkFlags(settings, config.flags ?? {})),
    ...under(["sharing"], checkSharing(settings, effectiveFlags(settings, config), config.sharing ?? {})),
    ...checkRelease(images, config),
  ];
  if (config.resources !== undefined)
    problems.push(
      error(["resources"], "Upstream has switched off the naming of resources, and drops this.", "Remove it."),
    );
  return problems;
}
