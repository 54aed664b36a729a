/** The workload options that are in force for one workload, and where each was written. */
import { mergeOptions, type Path, valueAt, type WorkloadOptions } from "../common";
import type { Settings } from "./args";

export type Security = NonNullable<WorkloadOptions["securityContext"]>;

/** The places that a workload's options come from, the least specific first. */
export function levelsOf(workload: string): Path[] {
  return [["workloadDefaults"], [], [workload]];
}

export interface Merged {
  readonly options: WorkloadOptions;
  /** Where an option that is in force was written. */
  locate(...path: Path): Path;
}

export function mergedFor(settings: Settings, workload: string): Merged {
  const places = levelsOf(workload);
  return {
    options: mergeOptions(...places.map((place) => valueAt(settings, place) as WorkloadOptions | undefined)),
    locate: (...path) =>
      places.map((place) => [...place, ...path]).findLast((each) => valueAt(settings, each) !== undefined) ?? path,
  };
}
