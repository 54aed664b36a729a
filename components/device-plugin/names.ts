/** Names and selectors: those of a new install, or those of the install that is taken over. */
import { isBuiltInNamespace, unlessEmpty } from "../common";
import type { Daemon, Settings } from "./args";
import { DEFAULTS } from "./defaults";

const CHART = "nvidia-device-plugin";
const NAME_LABEL = "app.kubernetes.io/name";

/** Each program's command, which also starts the names of its containers. */
export const PROGRAMS = { plugin: CHART, gfd: "gpu-feature-discovery", mps: "mps-control-daemon" } as const;

export interface Identity {
  readonly name: string;
  readonly selector: Record<string, string>;
  /** Further labels of the pods. */
  readonly labels?: Record<string, string>;
}

/** Shortens a name as the chart does. */
function cut(name: string): string {
  return name.slice(0, 63).replace(/-$/, "");
}

function fullName({ helmRelease }: Settings): string {
  if (!helmRelease) return CHART;
  const { name: release, nameOverride: name = CHART, fullnameOverride } = helmRelease;
  return cut(fullnameOverride ?? (release.includes(name) ? release : `${release}-${name}`));
}

export function namespaceOf({ namespace, staticManifest }: Settings): string {
  return namespace ?? (staticManifest ? DEFAULTS.staticNamespace : DEFAULTS.namespace);
}

/** With `existingConfigMap`, the namespace already exists, because that ConfigMap is in it. */
export function createsNamespace(settings: Settings): boolean {
  return (
    (settings.createNamespace ?? settings.existingConfigMap === undefined) && !isBuiltInNamespace(namespaceOf(settings))
  );
}

export function objectName(settings: Settings, suffix: "role" | "role-binding" | "configs"): string {
  return `${fullName(settings)}-${suffix}`;
}

/** Feature discovery has an account of its own, because whoever writes NodeFeatures can label any node. */
export function accountName(settings: Settings, daemon: Daemon): string {
  return `${fullName(settings)}-${daemon === "gfd" ? PROGRAMS.gfd : "service-account"}`;
}

export function identityOf(settings: Settings, daemon: Daemon): Identity {
  const { helmRelease, staticManifest } = settings;
  if (staticManifest && daemon === "plugin") return { name: `${CHART}-daemonset`, selector: { name: `${CHART}-ds` } };
  const name = daemon === "plugin" ? fullName(settings) : cut(`${fullName(settings)}-${PROGRAMS[daemon]}`);
  if (!helmRelease) {
    const component = daemon === "plugin" ? "device-plugin" : PROGRAMS[daemon];
    return { name, selector: { [NAME_LABEL]: CHART, "app.kubernetes.io/component": component } };
  }
  const labels = {
    [NAME_LABEL]: cut(helmRelease.nameOverride ?? CHART),
    "app.kubernetes.io/instance": helmRelease.name,
  };
  return { name, selector: unlessEmpty(helmRelease.selectorLabelsOverride) ?? labels, labels };
}
