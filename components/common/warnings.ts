import { warningFrom } from "./problems";

/** The warnings that any component can cause. */
export const COMMON_WARNINGS = {
  "moving-tag": "An image's tag is published again with other code, and no digest pins it.",
  "image-may-be-too-old": "An image from another repository has a tag that would be too old upstream.",
  "doubtful-unit": "A size is a few bytes or less, or an amount of CPU has a unit of bytes.",
  "patch-changes-nothing": "A patch matches an object, and leaves it as it is.",
} as const;

export const commonWarning = warningFrom(COMMON_WARNINGS);
