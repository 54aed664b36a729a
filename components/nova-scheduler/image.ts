import { IMAGES, type PinnedImage } from "../common";
import { isAtLeast, type Release } from "./releases";

export function imageOf(release: Release): PinnedImage {
  return { ...IMAGES.novaScheduler, tag: `${release}-ubuntu_${isAtLeast(release, "2025.1") ? "noble" : "jammy"}` };
}
