import { warningFrom } from "../../components/common";

export const WARNINGS = {
  "chart-null-ignored": "A chart's value is null, and this version of Pulumi's provider does not pass that on to Helm.",
  "chart-login-unencrypted": "A repository's password would travel over plain http.",
  "chart-release-failed": "The last install or upgrade of a release failed.",
  "chart-release-changed": "Somebody upgraded a release of the stack by hand, or rolled it back.",
  "chart-release-missing": "The last `up` deployed a release that the cluster no longer has.",
  "chart-release-untracked": "A release has the stack's mark, but Pulumi's state may lack it.",
} as const;

export const warning = warningFrom(WARNINGS);
