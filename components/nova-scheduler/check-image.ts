/** Whether the image fits the cloud's release. */
import {
  chosenImage,
  commonWarning,
  error,
  formatPath,
  isError,
  isFloating,
  isUpstream,
  type Problems,
  tagPath,
} from "../common";
import type { Settings } from "./args";
import { checkConf } from "./conf-checks";
import { IMAGE_NAME, imageOf, releaseInTag } from "./pinned-image";
import { isAtLeast, RELEASES, type Release } from "./releases";
import { warning } from "./warnings";

function* checkMovingTag(settings: Settings): Problems {
  const { images } = settings;
  if (!isFloating(images, IMAGE_NAME, imageOf(settings))) return;
  const { tag } = chosenImage(images, IMAGE_NAME, imageOf(settings));
  yield commonWarning(
    "moving-tag",
    images.overrides?.[IMAGE_NAME]?.tag === undefined ? ["release"] : tagPath(IMAGE_NAME),
    `The tag ${tag} of Nova's image moves with each new build, so two replicas may run different code.`,
    `Set images.overrides.${IMAGE_NAME}.digest, or a dated tag such as ${imageOf(settings).tag}-YYYYMMDD.`,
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
  const lacking = older && isUpstream(images, IMAGE_NAME, imageOf(settings)) ? confLacking(settings, older) : [];
  if (lacking.length > 0) {
    const cause = `This is an image of ${named}, which lacks what is set in ${lacking.join(", ")}.`;
    yield error("image-too-old", tagPath(IMAGE_NAME), cause, `Use a tag of ${release}.`);
  } else {
    const cause = `This is an image of ${named}, but release is ${release}, and conf is checked against that.`;
    yield warning(
      "nova-image-other-release",
      tagPath(IMAGE_NAME),
      cause,
      `Use a tag of ${release}, or correct release.`,
    );
  }
}

export function* checkImage(settings: Settings): Problems {
  yield* checkRelease(settings);
  yield* checkMovingTag(settings);
}
