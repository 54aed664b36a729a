import { warningFrom } from "../common";

export const WARNINGS = {
  "nova-cluster-in-conf": "A section of `conf` looks like a cluster that is indented too far.",
  "nova-default-filter-missing": "`enabled_filters` leaves out a filter that nova enables by default.",
  "nova-discovery-collides": "Several schedulers discover hosts at once, in a release that has no leader for it.",
  "nova-file-not-mounted": "An option names a file that no volume brings, so the image must have it.",
} as const;

export const warning = warningFrom(WARNINGS);
