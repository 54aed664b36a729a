/** The package's export `flotilla/feature`: what it takes to write a feature. All of it is public API. */
import type { Feature } from "../features/feature";
import type { Offers } from "../features/offers";
import type { Keys } from "../model";

export { z } from "zod";
export {
  asWorkload,
  daemonSet,
  deployment,
  error,
  generatePassword,
  type Problem,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  RETAINED,
  type Requirement,
  requireData,
  requireObject,
  rollOnChange,
  rollOnGeneration,
  Scope,
  secretEnv,
  statefulSet,
  warningFrom,
  withTraits,
  workloadShape,
} from "../../components/common";
export { type Cluster, clusterPath, generationOf, type Stack, scopeOf } from "../model";
export { checkSecretName } from "../stack/references";
export type { Feature };

/** Returns its argument. It lets TypeScript work out the type of each cluster's settings from `keys`. */
export function defineFeature<Own extends Keys, Component, Need extends keyof Offers = never>(
  feature: Feature<Own, Component, Need>,
): Feature<Own, Component, Need> {
  return feature;
}
