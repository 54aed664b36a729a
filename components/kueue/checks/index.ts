import {
  ANY,
  type Dropped,
  error,
  isDropped,
  type Path,
  type Pattern,
  type Problem,
  type Problems,
  sortedEntries,
  startsWith,
  under,
} from "../../common";
import type { HubSettings, SpokeSettings } from "../args";
import { type ControllerSettings, checkController } from "../ocm/check";
import { routesOf } from "../pools";
import type { Capacity, SharedSettings } from "../settings";
import { checkCapacity } from "./capacity";
import { checkCoverage } from "./coverage";
import { checkBesideRoutes, checkNoDispatch, checkPools } from "./dispatch";
import { checkShared } from "./shared";
import { checkUnused } from "./unused";

type Mode = SharedSettings["mode"];

/** Refuses a key that only another mode honours. */
export function onlyIn(wanted: Mode, mode: Mode, path: Path, value: unknown): Problem[] {
  if (value === undefined || mode === wanted) return [];
  const fix = "Remove this key. null removes an inherited one.";
  return [error("no-effect", path, `This applies only in mode ${wanted}, and the mode is ${mode}.`, fix)];
}

function* checkDirectOnly(mode: Mode, key: string, value: unknown, fix: string): Problems {
  yield* onlyIn("direct", mode, [key], value);
  if (mode === "direct" && value === undefined) yield error("missing-key", [key], "Mode direct requires this.", fix);
}

/** The shared settings, against the capacity of every cluster. `hub` is that of a hub which dispatches. */
export function checkQueues(
  settings: ControllerSettings,
  { hub, spokes }: { readonly hub?: Capacity; readonly spokes: Readonly<Record<string, Capacity>> },
  dropped: Dropped,
): Problem[] {
  // An entry that was left out would look like one that does not exist.
  const lacks = (key: string, pattern: Pattern, { path }: Problem): boolean =>
    isDropped(dropped, [key, ANY]) && startsWith(path, pattern);
  const isSure = (problem: Problem): boolean =>
    !lacks("flavors", ["queues", ANY, "flavors"], problem) &&
    !lacks("queues", ["tenants", ANY, "localQueues"], problem);
  return [
    ...[...checkShared(settings)].filter(isSure),
    ...checkUnused(settings, [...Object.values(spokes), ...(hub ? [hub] : [])]),
    ...onlyIn("ocm", settings.mode, ["ocm"], settings.ocm),
    ...checkController(settings),
    ...(settings.mode === "local" ? checkNoDispatch(settings) : checkPools(settings, spokes)),
  ];
}

/** What a hub that dispatches has of its own. Paths start at the map that holds its `quotas`. */
export function checkHubCapacity(
  settings: SharedSettings,
  hub: Capacity,
  spokes: Readonly<Record<string, Capacity>>,
): Problem[] {
  return [...checkCapacity(settings, hub, false), ...checkBesideRoutes(settings, hub, routesOf(settings, spokes))];
}

export function* checkHub(settings: HubSettings, dropped: Dropped): Problems {
  yield* checkQueues(settings, { hub: settings, spokes: settings.spokes }, dropped);
  yield* checkHubCapacity(settings, settings, settings.spokes);
  yield* checkCoverage(settings, settings);
  for (const [name, spoke] of sortedEntries(settings.spokes)) {
    const connection = checkDirectOnly(
      settings.mode,
      "connection",
      spoke.connection ?? (spoke.connectedElsewhere || undefined),
      "Pass the KueueAddonSpoke's worker.",
    );
    yield* under(["spokes", name], [...checkCapacity(settings, spoke), ...connection]);
  }
}

export function checkSpoke(settings: SpokeSettings): Problem[] {
  const fix = "Add it, with the apiServer at which the hub's pods reach this cluster.";
  return [
    ...checkShared(settings),
    ...checkCapacity(settings, settings),
    ...checkCoverage(settings, settings),
    ...checkDirectOnly(settings.mode, "hubAccess", settings.hubAccess, fix),
  ];
}
