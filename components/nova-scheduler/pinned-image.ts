/** The image that each release of nova runs in. */
import { IMAGES, type ImageSettings, type PinnedImage } from "../common";
import type { Settings } from "./args";
import { isAtLeast } from "./releases";

export const IMAGE_NAME = "novaScheduler";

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
export function releaseInTag(images: ImageSettings): string | undefined {
  return RELEASE_IN_TAG.exec(images.overrides?.[IMAGE_NAME]?.tag?.split("@")[0] ?? "")?.[1];
}

/** The repository follows the tag, which may name another release than the cloud's. */
export function imageOf({ release, images }: Pick<Settings, "release" | "images">): PinnedImage {
  const isOld = [...BEFORE_ZED, "zed", "2023.1"].includes(releaseInTag(images) ?? release);
  return {
    ...IMAGES[IMAGE_NAME],
    ...(isOld && { repository: OLD_REPOSITORY }),
    tag: `${release}-ubuntu_${isAtLeast(release, "2025.1") ? "noble" : "jammy"}`,
  };
}
