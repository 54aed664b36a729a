import { warningFrom } from "../common";

export const WARNINGS = {
  "nfd-no-gpu-label": "The worker's config leaves out the label by which NVIDIA's programs find GPU nodes.",
  "nfd-pruned-label-in-use": "`prune` removes a label that a workload of the stack selects.",
  "nfd-rule-without-effect": "A rule sets nothing, or asks a source that the worker does not read.",
} as const;

export const warning = warningFrom(WARNINGS);
