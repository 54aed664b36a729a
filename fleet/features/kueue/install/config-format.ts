/** Kueue's `Configuration`, as the pinned version reads it. Kueue exits on a key that it does not know. */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import {
  duration,
  labelKey,
  labelSelector,
  labelValue,
  matching,
  quantity,
  refusal,
} from "../../../../components/common";
import { FRAMEWORKS, STRATEGIES } from "../../../../components/kueue";

export const CONFIG_API = "config.kueue.x-k8s.io/v1beta2";

/** The chart's probes, ports and Services count on these. */
export const FIXED = { health: ":8081", metrics: ":8443", webhook: 9443 };

export const LOCAL_FRAMEWORKS = ["deployment", "sparkoperator.k8s.io/sparkapplication"];

const flag = z.boolean();
const text = z.string();
const texts = z.array(text);
const count = z.int32().min(0);
const period = duration.refine((value) => /[1-9]/.test(value), refusal("This must be above 0.", "Write it as 5m."));
const kindName = matching(
  "[^.]+\\.[^.]+\\..+",
  "a kind with its version and group",
  "Write it as Kind.v1.example.com.",
);

function part<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

function fixed(value: string | number) {
  const fix = `Remove it, or write ${JSON.stringify(value)}.`;
  return z.unknown().refine((given) => given === value, refusal("Kueue's chart counts on another value here.", fix));
}

function distinct<Item>(list: z.ZodArray<z.ZodType<Item>>, what: string, keysOf: (item: Item) => unknown) {
  const isDistinct = (items: Item[]): boolean => {
    const keys = items.flatMap(keysOf);
    return new Set(keys).size === keys.length;
  };
  return list.refine(isDistinct, refusal(`One ${what} is in this list twice.`, "Keep one."));
}

const fairSharing = z.strictObject({
  preemptionStrategies: z
    .array(z.enum(STRATEGIES))
    .refine(
      (list) => list.length === 1 || isDeepStrictEqual(list, STRATEGIES),
      refusal("Kueue does not take these strategies.", `Give one, or both in the order ${STRATEGIES.join(", ")}.`),
    ),
});

const waitForPodsReady = part({
  blockAdmission: flag,
  recoveryTimeout: duration,
  requeuingStrategy: part({
    timestamp: z.enum(["Creation", "Eviction"]),
    backoffLimitCount: count,
    backoffBaseSeconds: count,
    backoffMaxSeconds: count,
  }),
}).extend({ timeout: period });

const execConfig = z.looseObject({
  command: text.min(1),
  apiVersion: text.min(1),
  interactiveMode: z.enum(["Never", "IfAvailable", "Always"]),
});

const multiKueue = part({
  gcInterval: duration,
  origin: labelValue,
  workerLostTimeout: duration,
  dispatcherName: text,
  externalFrameworks: distinct(z.array(z.strictObject({ name: kindName })), "kind", ({ name }) => name),
  clusterProfile: part({ credentialsProviders: z.array(z.strictObject({ name: text.min(1), execConfig })) }),
});

const transformation = part({
  strategy: z.enum(["Retain", "Replace"]),
  multiplyBy: labelKey,
  outputs: z.record(labelKey, z.union([z.number(), quantity])),
}).extend({ input: labelKey });

const deviceClasses = z.strictObject({ name: labelKey, deviceClassNames: z.array(labelKey).min(1).max(8) });

const resources = part({
  excludeResourcePrefixes: texts,
  transformations: distinct(z.array(transformation), "input", ({ input }) => input),
  deviceClassMappings: distinct(z.array(deviceClasses).max(16), "name or class", ({ name, deviceClassNames }) => [
    `resource ${name}`,
    ...deviceClassNames,
  ]),
});

const customLabel = part({ sourceLabelKey: labelKey, sourceAnnotationKey: labelKey })
  .extend({
    name: matching("[A-Za-z](\\w{0,61}[A-Za-z0-9])?", "a metric's label", "Use letters, digits and inner underscores."),
  })
  .refine(
    ({ sourceLabelKey, sourceAnnotationKey }) => !(sourceLabelKey && sourceAnnotationKey),
    refusal("A label has one source.", "Keep sourceLabelKey or sourceAnnotationKey."),
  );

const metrics = part({
  bindAddress: fixed(FIXED.metrics),
  enableClusterQueueResources: flag,
  customLabels: distinct(z.array(customLabel), "name", ({ name }) => name),
  localQueueMetrics: part({ enable: flag, localQueueSelector: labelSelector }),
});

const tls = part({
  minVersion: z.enum(["VersionTLS12", "VersionTLS13"]),
  cipherSuites: z.array(
    matching(
      "TLS_((ECDHE_ECDSA|ECDHE_RSA|RSA)_WITH_)?(3DES|AES|CHACHA20|RC4)_[A-Z0-9_]+",
      "a cipher suite",
      "Write Go's name, such as TLS_AES_128_GCM_SHA256.",
    ),
  ),
}).refine(
  ({ minVersion, cipherSuites = [] }) => minVersion !== "VersionTLS13" || cipherSuites.length === 0,
  refusal("TLS 1.3 has no choice of cipher suites.", "Remove cipherSuites."),
);

export const configFormat = part({
  apiVersion: z.literal(CONFIG_API),
  kind: z.literal("Configuration"),
  namespace: text,
  health: part({ healthProbeBindAddress: fixed(FIXED.health) }),
  webhook: part({ port: fixed(FIXED.webhook) }),
  visibilityServer: part({ bindPort: fixed(8082) }),
  internalCertManagement: part({
    enable: flag,
    webhookServiceName: fixed("kueue-webhook-service"),
    webhookSecretName: fixed("kueue-webhook-server-cert"),
  }),
  metrics,
  tls,
  pprofBindAddress: text,
  leaderElection: part({
    leaderElect: flag,
    leaseDuration: period,
    renewDeadline: period,
    retryPeriod: period,
    resourceLock: z.literal("leases"),
    resourceName: text,
    resourceNamespace: text,
  }),
  controller: part({ groupKindConcurrency: z.record(text, count), cacheSyncTimeout: z.int().min(0) }),
  clientConnection: part({ qps: z.number(), burst: count }),
  integrations: part({
    frameworks: distinct(z.array(z.enum([...Object.keys(FRAMEWORKS), ...LOCAL_FRAMEWORKS])), "framework", String),
    externalFrameworks: distinct(z.array(kindName), "kind", String),
    labelKeysToCopy: texts,
  }),
  manageJobsWithoutQueueName: flag,
  managedJobsNamespaceSelector: labelSelector,
  waitForPodsReady,
  multiKueue,
  fairSharing,
  admissionFairSharing: part({
    usageHalfLifeTime: duration,
    usageSamplingInterval: period,
    resourceWeights: z.record(labelKey, z.number().min(0)),
  }),
  resources,
  objectRetentionPolicies: part({ workloads: part({ afterFinished: duration, afterDeactivatedByKueue: duration }) }),
  featureGates: z.record(text, flag),
});

export type Config = z.output<typeof configFormat>;

/** The keys that Kueue 0.16 lacks. */
export const KEYS_SINCE_0_17 = [["visibilityServer"], ["metrics", "customLabels"], ["metrics", "localQueueMetrics"]];
