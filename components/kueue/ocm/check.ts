/** What the add-on's controller can do, by its release, and what it needs in order to start. */
import {
  checkImageAge,
  chosenImage,
  error,
  IMAGES,
  type ImageSettings,
  isOlderThan,
  mergedOptions,
  type Problems,
  tagPath,
  type Use,
} from "../../common";
import type { HubSettings } from "../args";
import { FRAMEWORKS } from "../frameworks";
import type { SharedSettings } from "../settings";
import { warning } from "../warnings";

export type ControllerSettings = SharedSettings & Pick<HubSettings, "ocm" | "images" | "workloadDefaults">;

/** The release that brought the controller's variables, and that names a spoke's connection after the spoke. */
const CONFIGURABLE = "v0.1.4";

/** True if the controller is the pinned release or an earlier one, whose limits the checks know. */
export function isStockController(images: ImageSettings): boolean {
  const { tag } = chosenImage(images, "kueueAddon", IMAGES.kueueAddon);
  return tag === IMAGES.kueueAddon.tag || isOlderThan(images, "kueueAddon", IMAGES.kueueAddon.tag);
}

function* usesOf({ namespace, frameworks, ocm }: ControllerSettings): Iterable<Use> {
  if (namespace !== "kueue-system")
    yield { what: "KUEUE_NAMESPACE, for a Kueue outside kueue-system", since: CONFIGURABLE };
  if (ocm?.clusterProxy) yield { what: "ocm.clusterProxy", since: CONFIGURABLE, without: "remove ocm.clusterProxy" };
  for (const name of frameworks) {
    const { kind, ocm: since } = FRAMEWORKS[name];
    if (since) yield { what: `the hub's rights to ${kind}s`, since, without: `remove ${name} from frameworks` };
  }
}

function* checkRelease(settings: ControllerSettings): Problems {
  const { images, frameworks } = settings;
  const lacks = checkImageAge(images, "kueueAddon", [...usesOf(settings)]);
  yield* lacks;
  if (lacks.length === 0 && isOlderThan(images, "kueueAddon", CONFIGURABLE)) {
    const cause =
      "This controller puts the placement's name before each spoke's. The preflight then takes every running job for one on a spoke that leaves, and refuses to go on.";
    yield warning("kueue-old-controller", tagPath("kueueAddon"), cause, `Use ${CONFIGURABLE} or later.`);
  }
  if (!isStockController(images)) return;
  const fix = "Remove it, use mode: direct, or name a controller that does in images.overrides.kueueAddon.";
  for (const [index, name] of frameworks.entries()) {
    const cause = `Up to ${IMAGES.kueueAddon.tag}, the add-on's controller gives the hub no rights to ${FRAMEWORKS[name].kind}s on spokes.`;
    if (!FRAMEWORKS[name].ocm) yield error("image-too-old", ["frameworks", index], cause, fix);
  }
}

/** The controller runs as any user and needs no privilege, but its pod has `runAsNonRoot` unless that is turned off. */
function* checkUser(settings: ControllerSettings): Problems {
  const { options, locate } = mergedOptions(settings, [["ocm", "controller"]]);
  const { runAsUser, runAsNonRoot = true } = { ...options.podSecurityContext, ...options.securityContext };
  if (runAsUser !== 0 || !runAsNonRoot) return;
  const user = locate(options.securityContext?.runAsUser === 0 ? "securityContext" : "podSecurityContext", "runAsUser");
  const cause = "The add-on's controller has runAsNonRoot: true, so the kubelet would not start it as root.";
  yield error("cannot-start", user, cause, "It needs no root: set runAsUser: 10001 in ocm.controller.securityContext.");
}

export function checkController(settings: ControllerSettings): Problems {
  return settings.mode === "ocm" ? [...checkRelease(settings), ...checkUser(settings)] : [];
}
