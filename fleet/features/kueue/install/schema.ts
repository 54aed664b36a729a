import { z } from "zod";
import { IMAGES, withDefault, workloadOptions } from "../../../../components/common";
import { chartShape } from "../../../helm/schema";

export const OFFICIAL_CHART = "oci://registry.k8s.io/kueue/charts/kueue";

/** The chart's versions are those of the image, without the `v`. */
export const PINNED_VERSION = IMAGES.kueue.tag.slice(1);

/** Each workload option that the chart has a value for, and that value's place under `controllerManager`. */
export const OPTION_VALUES = {
  nodeSelector: ["nodeSelector"],
  tolerations: ["tolerations"],
  resources: ["manager", "resources"],
  priorityClassName: ["manager", "priorityClassName"],
  annotations: ["manager", "podAnnotations"],
  securityContext: ["manager", "containerSecurityContext"],
  podSecurityContext: ["manager", "podSecurityContext"],
} as const;

export const podOptions = workloadOptions.pick({
  nodeSelector: true,
  tolerations: true,
  resources: true,
  priorityClassName: true,
  annotations: true,
  securityContext: true,
  podSecurityContext: true,
} satisfies Record<keyof typeof OPTION_VALUES, true>);

const entry = z.strictObject({
  ...chartShape,
  chart: chartShape.chart.optional().describe(withDefault("A copy of Kueue's chart, as in `charts`.", OFFICIAL_CHART)),
  version: chartShape.version.describe(withDefault("The version of the chart and of its image.", PINNED_VERSION)),
  config: z
    .union([z.record(z.string(), z.unknown()), z.string()])
    .default({})
    .describe(
      "Kueue's configuration in upstream's format, or `{ fromFile: FILE }`. It is merged over what the stack implies.",
    ),
  after: z
    .array(z.string())
    .optional()
    .describe("Entries of `charts` or `objects` that must be ready first, such as the controller of a kind of job."),
  ...podOptions.shape,
});

export const install = z.union([z.literal(false), entry]);

export type InstallEntry = z.output<typeof entry>;
export type PodOptions = z.output<typeof podOptions>;
