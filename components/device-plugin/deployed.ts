import { mergeOptions, type Toleration, type WorkloadOptions } from "../common";
import type { Daemon, Settings } from "./args";
import { DEFAULTS } from "./defaults";
import { identityOf, PROGRAMS } from "./names";
import { daemonsOf, usageOf } from "./usage";

export const TOLERATIONS: Toleration[] = [
  { key: "CriticalAddonsOnly", operator: "Exists" },
  { key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule" },
];

/** The RuntimeClass that the component makes, if any. */
export function ownRuntimeClass({ createRuntimeClass, runtimeClassName }: Settings): string | undefined {
  return createRuntimeClass ? (runtimeClassName ?? DEFAULTS.runtimeClass) : undefined;
}

/** One of the DaemonSets, as checks see it. */
export interface DeployedDaemon {
  readonly daemon: Daemon;
  readonly program: string;
  readonly name: string;
  /** Those of every level, with the default tolerations. */
  readonly options: WorkloadOptions;
}

export function deployedDaemons(settings: Settings, workloadDefaults: WorkloadOptions): DeployedDaemon[] {
  return daemonsOf(settings, usageOf(settings)).map((daemon) => ({
    daemon,
    program: PROGRAMS[daemon],
    name: identityOf(settings, daemon).name,
    options: mergeOptions(
      { tolerations: TOLERATIONS },
      workloadDefaults,
      { runtimeClassName: ownRuntimeClass(settings) },
      settings,
      settings[daemon] || undefined,
    ),
  }));
}
