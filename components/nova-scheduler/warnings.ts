import { warningFrom } from "../common";

export const WARNINGS = {
  "nova-blocks-drains": "The disruption budget lets no pod be evicted.",
  "nova-chart-values-ignored": "`conf` holds values of OpenStack-Helm that are no part of nova.conf.",
  "nova-class-not-in-image": "`conf` names a filter or weigher outside nova, and nothing seems to bring its code.",
  "nova-cluster-in-conf": "A section of `conf` looks like a cluster that is indented too far.",
  "nova-credential-left-out": "`conf` holds a credential that a scheduler does not need, which is left out.",
  "nova-default-filter-missing": "`enabled_filters` leaves out a filter that nova enables by default.",
  "nova-discovery-collides": "Several schedulers discover hosts at once, in a release that has no leader for it.",
  "nova-file-not-mounted": "An option names a file that no volume brings, so the image must have it.",
  "nova-image-other-release": "The image's tag names another OpenStack release than `release`.",
  "nova-log-in-file": "The scheduler logs to a file that is lost with its pod.",
  "nova-no-queue-options": "`conf` does not say which kind of RabbitMQ queues the cloud has.",
  "nova-option-ignored": "Nova would ignore an option, because of its name, its place or the release.",
  "nova-option-without-effect": "An option does nothing with this value, or without another.",
  "nova-plain-http": "A backend has `tls`, but one of its addresses is `http`.",
  "nova-rollout-gap": "A StatefulSet of one pod schedules nothing while that pod is replaced.",
  "nova-rollout-unchecked": "With no readiness or start-up probe, a rollout does not wait for the new pods.",
  "nova-shared-queue-names": "Several pods or processes would give their RabbitMQ queues the same names.",
  "nova-unused-setting": "A setting of the scheduler is for a part that this stack does not deploy.",
} as const;

export const warning = warningFrom(WARNINGS);
