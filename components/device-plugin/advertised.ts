/** The extended resources that the kubelets will offer. */
import { MIG_PROFILE, type Settings } from "./args";
import type { Config, SharingMethod } from "./config-format";
import { effectiveFlags } from "./flags";
import { configOn, possibleConfigs } from "./usage";

const VENDOR = "nvidia.com/";
export const GPU = `${VENDOR}gpu`;
export const SHARED = ".shared";

const MIG_RESOURCE = new RegExp(`^nvidia\\.com/mig-(?!.*\\+)${MIG_PROFILE}$`);

/** Upstream lets a config leave out the vendor. */
export function qualified(name: string): string {
  return name.startsWith(VENDOR) ? name : `${VENDOR}${name}`;
}

/** True for a profile such as 1c.3g.20gb, and for a resource that is named after one. */
export function isComputeSlice(name: string): boolean {
  return /^(nvidia\.com\/mig-)?\d+c\./.test(name);
}

export function isMigResource(name: string): boolean {
  return MIG_RESOURCE.test(name) && !isComputeSlice(name);
}

export function declaredMigResources({ migProfiles = [] }: Settings): string[] {
  return migProfiles.map((profile) => `${VENDOR}mig-${profile.replace("+", ".")}`);
}

export function isMixed(settings: Settings, config: Config): boolean {
  return effectiveFlags(settings, config).migStrategy === "mixed";
}

function sharingOf({ sharing }: Config): SharingMethod | undefined {
  return sharing?.mps ?? sharing?.timeSlicing;
}

function namesUnder(settings: Settings, config: Config): string[] {
  const sharing = sharingOf(config);
  const shared = sharing?.resources.map(({ name }) => qualified(name)) ?? [];
  const devices = [GPU, ...shared, ...(isMixed(settings, config) ? declaredMigResources(settings) : [])];
  return devices.map((name) => (sharing?.renameByDefault && shared.includes(name) ? `${name}${SHARED}` : name));
}

/** The names that the settings show, sorted: the union over all configs. */
export function resourceNames(settings: Settings): string[] {
  if (!settings.plugin) return [];
  const names = settings.existingConfigMap
    ? [GPU, ...declaredMigResources(settings)]
    : possibleConfigs(settings).flatMap((config) => namesUnder(settings, config));
  return [...new Set(names)].sort();
}

/**
 * On any node, or on one with these labels. Also true where the settings cannot tell: for partitions without
 * `migProfiles`, and with `existingConfigMap`.
 */
export function mayAdvertise(settings: Settings, name: string, labels?: Readonly<Record<string, string>>): boolean {
  const { plugin, existingConfigMap, migStrategy = "mixed", migProfiles } = settings;
  if (!plugin) return false;
  if (existingConfigMap) {
    const device = name.endsWith(SHARED) ? name.slice(0, -SHARED.length) : name;
    return (
      resourceNames(settings).includes(device) || (!migProfiles && migStrategy === "mixed" && isMigResource(device))
    );
  }
  return (labels ? [configOn(settings, labels)] : possibleConfigs(settings)).some((config) => {
    const names = namesUnder(settings, config);
    const undeclared = !migProfiles && isMigResource(name) && isMixed(settings, config);
    return names.includes(name) || (undeclared && !names.includes(`${name}${SHARED}`));
  });
}
