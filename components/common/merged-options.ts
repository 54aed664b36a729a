/** The workload options that are in force for one workload, and where each was written. */
import { valueAt } from "./data";
import type { Path } from "./paths";
import { mergeOptions, type WorkloadOptions } from "./workload-options";

export interface MergedOptions {
  readonly options: WorkloadOptions;
  /** Where an option that is in force was written. */
  locate(...option: Path): Path;
}

/** `levels` are the places in a component's arguments that hold options over `workloadDefaults`, in that order. */
export function mergedOptions(settings: object, levels: readonly Path[]): MergedOptions {
  const places = [["workloadDefaults"], ...levels];
  return {
    options: mergeOptions(...places.map((place) => valueAt(settings, place) as WorkloadOptions | undefined)),
    locate: (...option) =>
      places.map((place) => [...place, ...option]).findLast((path) => valueAt(settings, path) !== undefined) ?? option,
  };
}
