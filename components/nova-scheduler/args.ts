import { z } from "zod";
import {
  dataKey,
  dnsLabel,
  dnsSubdomain,
  generationArg,
  labelKey,
  podCount,
  refusal,
  scalarText,
  scopeShape,
  withDefault,
  workloadOptions,
  workloadShape,
} from "../common";
import { database, messaging, placement } from "./backend-args";
import { confSchema } from "./conf";
import { DEFAULTS } from "./defaults";
import { RELEASES } from "./releases";

function probe(periodSeconds: number, failureThreshold: number) {
  return z
    .strictObject({
      enabled: z.boolean().default(true).describe("Whether the pod has this probe."),
      initialDelaySeconds: z.int().min(1).optional().describe("As in a pod."),
      periodSeconds: z.int().min(1).default(periodSeconds).describe("As in a pod."),
      timeoutSeconds: z.int().min(10).default(30).describe("As in a pod. The probe gives up 3 seconds earlier."),
      failureThreshold: z.int().min(1).default(failureThreshold).describe("As in a pod."),
    })
    .prefault({});
}

const probes = z.strictObject({
  startup: probe(10, 30).describe("Passes once the scheduler answers a ping."),
  readiness: probe(30, 3).describe("Passes while the scheduler answers a ping and Placement answers its account."),
  liveness: probe(60, 3).describe("Fails only if the broker takes a ping and the scheduler does not answer it."),
});

export type ProbeKind = keyof z.output<typeof probes>;

const rollout = z.strictObject({
  maxSurge: podCount.optional().describe(withDefault("Extra pods that a Deployment may start.", DEFAULTS.maxSurge)),
  maxUnavailable: podCount
    .optional()
    .describe(withDefault("Pods that a Deployment may lack.", DEFAULTS.maxUnavailable)),
  revisionHistoryLimit: z.int().min(0).default(3).describe("How many old revisions stay."),
});

const antiAffinity = z.strictObject({
  type: z.enum(["preferred", "required", "none"]).default("preferred").describe("How firmly the pods keep apart."),
  topologyKey: labelKey.default("kubernetes.io/hostname").describe("The node label whose values they spread over."),
  weight: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe(withDefault("The weight of `preferred`.", DEFAULTS.antiAffinityWeight)),
});

const disruptionBudget = z.strictObject({
  enabled: z.boolean().default(true).describe("Whether there is a PodDisruptionBudget."),
  maxUnavailable: podCount.default(1).describe("How many pods may be evicted at once."),
});

const snippet = z.strictObject({
  secret: dnsSubdomain.optional().describe("A Secret that holds the snippet."),
  configMap: dnsSubdomain.optional().describe("A ConfigMap that holds the snippet."),
  key: dataKey.describe("The snippet's key in it."),
});

/** The Jobs' names add to it, and must fit a label. */
const name = dnsLabel.refine((text) => text.length <= 36, refusal("This is too long.", "Use at most 36 characters."));

export const settingsShape = {
  namespace: dnsLabel.describe("The namespace of the OpenStack control plane. It is neither created nor labelled."),
  name: name.default("nova-scheduler").describe("The workload's name, and the start of the other objects' names."),
  release: z
    .enum(RELEASES)
    .describe("The cloud's OpenStack release. It decides the image's tag and what `conf` may hold."),
  kind: z
    .enum(["Deployment", "StatefulSet"])
    .default("Deployment")
    .describe("A StatefulSet's pods keep their names, and so leave no dead entries in nova's list of services."),
  replicas: z.int().min(0).default(2).describe("How many schedulers run."),
  database: database.describe("Nova's databases."),
  messaging: messaging.describe("Nova's RabbitMQ."),
  placement: placement.describe("Placement, and the Keystone that guards it."),
  conf: confSchema
    .default({})
    .describe("Any nova options: a map of sections, OpenStack-Helm's values, or the text of those or of a nova.conf."),
  snippets: z
    .array(snippet)
    .max(99)
    .default([])
    .describe("Further parts of nova.conf. They are read last, in this order, and the last value wins."),
  revision: scalarText().optional().describe("Change it to restart the pods, as after a change to a Secret or a cell."),
  rollout: rollout.prefault({}).describe("How pods are replaced."),
  antiAffinity: antiAffinity.prefault({}).describe("How the pods spread."),
  disruptionBudget: disruptionBudget.prefault({}).describe("How many pods a drain may take."),
  probes: probes.prefault({}).describe("The health probes."),
  terminationGracePeriodSeconds: z
    .int()
    .min(0)
    .default(180)
    .describe("How long a pod may take to finish its requests."),
  ...workloadShape,
  nodeSelector: workloadShape.nodeSelector.describe(
    withDefault("Labels that a node must have.", DEFAULTS.nodeSelector),
  ),
  jobs: workloadOptions.optional().describe("Workload options of the account Jobs, merged over the scheduler's."),
};

const generations = z.strictObject({
  database: generationArg.describe("The generation of a generated database account."),
  messaging: generationArg.describe("The generation of a generated RabbitMQ account."),
  placement: generationArg.describe("The generation of a generated Keystone account."),
});

export const argsSchema = z.strictObject({
  ...settingsShape,
  generations: generations.prefault({}).describe("Raise one to rotate that account."),
  ...scopeShape,
});

export type NovaSchedulerArgs = z.input<typeof argsSchema>;
export type Settings = z.output<typeof argsSchema>;
