import {
  ANY,
  type Dropped,
  error,
  isDropped,
  type Path,
  type Problem,
  type Problems,
  sortedEntries,
  startsWith,
  under,
} from "../common";
import type { HubSettings, SpokeSettings } from "./args";
import { checkCoverage } from "./check-coverage";
import { checkCapacity, checkIdleQueues, checkPools } from "./check-quotas";
import { checkShared } from "./check-settings";
import { type ControllerSettings, checkController } from "./ocm/check";
import { sharesOf } from "./quotas";
import type { Capacity, SharedSettings } from "./settings";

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

/** The queues, against the capacity of every cluster that runs their jobs. */
export function checkQueues(
  settings: ControllerSettings,
  spokes: Readonly<Record<string, Capacity>>,
  dropped: Dropped,
): Problem[] {
  const shares = Object.values(spokes).flatMap(({ quotas }) => sharesOf(settings, quotas));
  // A flavor that was left out would look like one that does not exist.
  const lacksFlavor = isDropped(dropped, ["flavors", ANY]);
  return [
    ...[...checkShared(settings)].filter(({ path }) => !(lacksFlavor && startsWith(path, ["queues", ANY, "flavors"]))),
    ...onlyIn("ocm", settings.mode, ["ocm"], settings.ocm),
    ...checkController(settings),
    ...(settings.mode === "local" ? checkIdleQueues(settings, shares) : checkPools(settings, spokes)),
  ];
}

export function* checkHub(settings: HubSettings, dropped: Dropped): Problems {
  yield* checkQueues(settings, settings.spokes, dropped);
  for (const [name, spoke] of sortedEntries(settings.spokes)) {
    const connection = checkDirectOnly(
      settings.mode,
      "connection",
      spoke.connection,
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
    ...checkCoverage(settings, settings.quotas),
    ...checkDirectOnly(settings.mode, "hubAccess", settings.hubAccess, fix),
  ];
}
