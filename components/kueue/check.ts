import {
  ANY,
  type Dropped,
  IMAGES,
  type ImageSettings,
  isDropped,
  type Path,
  type Problem,
  sortedEntries,
  startsWith,
  under,
} from "../common";
import type { HubSettings, SpokeSettings } from "./args";
import { checkCapacity, checkIdleQueues, checkPools } from "./check-quotas";
import { checkShared, errorIf } from "./check-settings";
import { FRAMEWORKS } from "./frameworks";
import { sharesOf } from "./quotas";
import type { Capacity, SharedSettings } from "./settings";

type Mode = SharedSettings["mode"];

/** Refuses a key that only another mode honours. */
export function onlyIn(wanted: Mode, mode: Mode, path: Path, value: unknown): Problem[] {
  return errorIf(
    value !== undefined && mode !== wanted,
    path,
    `This applies only in mode ${wanted}, and the mode is ${mode}.`,
    "Remove this key. null removes an inherited one.",
  );
}

/** True while the add-on's controller is the release whose abilities are known. */
export function isStockController({ overrides }: ImageSettings): boolean {
  const { tag = IMAGES.kueueAddon.tag, digest } = overrides?.kueueAddon ?? {};
  return tag === IMAGES.kueueAddon.tag && digest === undefined;
}

function checkOcm(settings: SharedSettings & Pick<HubSettings, "ocm">, images: ImageSettings): Problem[] {
  const { mode, frameworks, ocm } = settings;
  return [
    ...onlyIn("ocm", mode, ["ocm"], ocm),
    ...frameworks.flatMap((name, index) =>
      errorIf(
        mode === "ocm" && isStockController(images) && !FRAMEWORKS[name].ocm,
        ["frameworks", index],
        `The add-on's controller ${IMAGES.kueueAddon.tag} gives the hub no rights to ${FRAMEWORKS[name].kind}s on spokes.`,
        "Remove it, use mode: direct, or name a controller that does in images.overrides.kueueAddon.",
      ),
    ),
  ];
}

function checkDirectOnly(mode: Mode, key: string, value: unknown, fix: string): Problem[] {
  return [
    ...onlyIn("direct", mode, [key], value),
    ...errorIf(mode === "direct" && value === undefined, [key], "Mode direct requires this.", fix),
  ];
}

/** The queues, against the capacity of every cluster that runs their jobs. */
export function checkQueues(
  settings: SharedSettings & Pick<HubSettings, "ocm" | "images">,
  spokes: Readonly<Record<string, Capacity>>,
  dropped: Dropped,
): Problem[] {
  const shares = Object.values(spokes).flatMap(({ quotas }) => sharesOf(settings, quotas));
  // A flavor that was left out would look like one that does not exist.
  const lacksFlavor = isDropped(dropped, ["flavors", ANY]);
  return [
    ...checkShared(settings).filter(({ path }) => !(lacksFlavor && startsWith(path, ["queues", ANY, "flavors"]))),
    ...checkOcm(settings, settings.images),
    ...(settings.mode === "local" ? checkIdleQueues(settings, shares) : checkPools(settings, spokes)),
  ];
}

export function checkHub(settings: HubSettings, dropped: Dropped): Problem[] {
  return [
    ...checkQueues(settings, settings.spokes, dropped),
    ...sortedEntries(settings.spokes).flatMap(([name, spoke]) =>
      under(
        ["spokes", name],
        [
          ...checkCapacity(settings, spoke),
          ...checkDirectOnly(settings.mode, "connection", spoke.connection, "Pass the KueueAddonSpoke's worker."),
        ],
      ),
    ),
  ];
}

export function checkSpoke(settings: SpokeSettings): Problem[] {
  const fix = "Add it, with the apiServer at which the hub's pods reach this cluster.";
  return [
    ...checkShared(settings),
    ...checkCapacity(settings, settings),
    ...checkDirectOnly(settings.mode, "hubAccess", settings.hubAccess, fix),
  ];
}
