/** Which image runs, and whether it fits the cloud's release. */
import {
  chosenImage,
  commonWarning,
  error,
  formatPath,
  IMAGES,
  type ImageSettings,
  isError,
  isFloating,
  isUpstream,
  type PinnedImage,
  type Problems,
  tagPath,
} from "../common";
import type { Settings } from "./args";
import { checkConf } from "./conf-checks";
import { isAtLeast, RELEASES, type Release } from "./releases";
import { warning } from "./warnings";

const NAME = "novaScheduler";

/** OpenStack-Helm moved its images with 2023.2, and left the older ones here. */
const OLD_REPOSITORY = "docker.io/openstackhelm/nova";

const BEFORE_ZED = [
  "ocata",
  "pike",
  "queens",
  "rocky",
  "stein",
  "train",
  "ussuri",
  "victoria",
  "wallaby",
  "xena",
  "yoga",
];

const RELEASE_IN_TAG = new RegExp(`^(?:stable[-_])?(20\\d\\d\\.[12]|${BEFORE_ZED.join("|")}|zed|master)(?:[-_]|$)`);

/** The release that an overriding tag starts with. It may be one that Flotilla does not know. */
function releaseInTag(images: ImageSettings): string | undefined {
  return RELEASE_IN_TAG.exec(images.overrides?.[NAME]?.tag?.split("@")[0] ?? "")?.[1];
}

/** The repository follows the tag, which may name another release than the cloud's. */
export function imageOf({ release, images }: Pick<Settings, "release" | "images">): PinnedImage {
  const isOld = [...BEFORE_ZED, "zed", "2023.1"].includes(releaseInTag(images) ?? release);
  return {
    ...IMAGES[NAME],
    ...(isOld && { repository: OLD_REPOSITORY }),
    tag: `${release}-ubuntu_${isAtLeast(release, "2025.1") ? "noble" : "jammy"}`,
  };
}

function* checkMovingTag(settings: Settings): Problems {
  const { images } = settings;
  if (!isFloating(images, NAME, imageOf(settings))) return;
  const { tag } = chosenImage(images, NAME, imageOf(settings));
  yield commonWarning(
    "moving-tag",
    images.overrides?.[NAME]?.tag === undefined ? ["release"] : tagPath(NAME),
    `The tag ${tag} of Nova's image moves with each new build, so two replicas may run different code.`,
    `Set images.overrides.${NAME}.digest, or a dated tag such as ${imageOf(settings).tag}-YYYYMMDD.`,
  );
}

/** The places in `conf` that suit the cloud's release, but not an older one. */
function confLacking(settings: Settings, older: Release): string[] {
  const faultsIn = (release: Release): string[] =>
    checkConf({ ...settings, release })
      .filter(isError)
      .map(({ path }) => formatPath(path));
  const anyway = faultsIn(settings.release);
  return [...new Set(faultsIn(older))].filter((place) => !anyway.includes(place));
}

function* checkRelease(settings: Settings): Problems {
  const { images, release } = settings;
  const named = releaseInTag(images);
  if (named === undefined || named === release) return;
  const older = RELEASES.find((each) => each === named && !isAtLeast(each, release));
  const lacking = older && isUpstream(images, NAME, imageOf(settings)) ? confLacking(settings, older) : [];
  if (lacking.length > 0) {
    const cause = `This is an image of ${named}, which lacks what is set in ${lacking.join(", ")}.`;
    yield error("image-too-old", tagPath(NAME), cause, `Use a tag of ${release}.`);
  } else {
    const cause = `This is an image of ${named}, but release is ${release}, and conf is checked against that.`;
    yield warning("nova-image-other-release", tagPath(NAME), cause, `Use a tag of ${release}, or correct release.`);
  }
}

export function* checkImage(settings: Settings): Problems {
  yield* checkRelease(settings);
  yield* checkMovingTag(settings);
}
