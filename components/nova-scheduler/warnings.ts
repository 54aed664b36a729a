import { warningFrom } from "../common";

export const WARNINGS = {
  "nova-cluster-in-conf": "A section of `conf` looks like a cluster that is indented too far.",
  "nova-default-filter-missing": "`enabled_filters` leaves out a filter that nova enables by default.",
  "nova-discovery-collides": "Several schedulers discover hosts at once, in a release that has no leader for it.",
  "nova-file-not-mounted": "An option names a file that no volume brings, so the image must have it.",
  "nova-blocks-drains": "The disruption budget lets no pod be evicted.",
  "nova-image-other-release": "The image's tag names another OpenStack release than `release`.",
  "nova-plain-http": "A backend has `tls`, but one of its addresses is `http`.",
  "nova-rollout-gap": "A StatefulSet of one pod schedules nothing while that pod is replaced.",
  "nova-rollout-unchecked": "With no readiness or start-up probe, a rollout does not wait for the new pods.",
  "nova-unused-setting": "A setting of the scheduler is for a part that this stack does not deploy.",
} as const;

export const warning = warningFrom(WARNINGS);
