import { z } from "zod";
import { checkDivisor, checkResources, checkSizeLimit } from "./check-amounts";
import { deepMerge, uniqueBy, unlessEmpty } from "./data";
import { quantity } from "./quantity";
import { affinity, type Toleration, toleration } from "./scheduling";
import {
  absolutePath,
  annotations,
  dataKey,
  dnsLabel,
  dnsSubdomain,
  labelKey,
  labels,
  labelValue,
  matching,
  refusal,
  scalarText,
} from "./schema";
import { withCheck } from "./value-checks";

/** Selectors are made of these, and a selector cannot change. */
const RESERVED_LABEL = /^app$|^app\.kubernetes\.io\/(name|instance|component|part-of|managed-by)$/;

const userLabels = z.record(
  labelKey.refine(
    (key) => !RESERVED_LABEL.test(key),
    refusal("Flotilla sets this label itself, and selects pods by it.", "Choose another key."),
  ),
  labelValue,
);

export const resources = withCheck(
  z.strictObject({
    requests: z.record(labelKey, quantity).optional(),
    limits: z.record(labelKey, quantity).optional(),
  }),
  checkResources,
);

const id = z.int().min(0);
const profile = z
  .strictObject({
    type: z.enum(["RuntimeDefault", "Localhost", "Unconfined"]),
    localhostProfile: z.string().optional(),
  })
  .refine(
    ({ type, localhostProfile }) => (type === "Localhost") === Boolean(localhostProfile),
    refusal("The type Localhost needs a localhostProfile, and no other type takes one.", "Give both, or neither."),
  );
const identity = {
  runAsUser: id.optional(),
  runAsGroup: id.optional(),
  runAsNonRoot: z.boolean().optional(),
  seccompProfile: profile.optional(),
  appArmorProfile: profile.optional(),
  seLinuxOptions: z.partialRecord(z.enum(["user", "role", "type", "level"]), z.string()).optional(),
};

const securityContext = z.strictObject({
  ...identity,
  privileged: z.boolean().optional(),
  allowPrivilegeEscalation: z.boolean().optional(),
  readOnlyRootFilesystem: z.boolean().optional(),
  capabilities: z
    .strictObject({ add: z.array(z.string()).optional(), drop: z.array(z.string()).optional() })
    .optional(),
});

const podSecurityContext = z.strictObject({
  ...identity,
  fsGroup: id.optional(),
  fsGroupChangePolicy: z.enum(["Always", "OnRootMismatch"]).optional(),
  supplementalGroups: z.array(id).optional(),
});

const optional = z.boolean().optional();
const keyRef = z.strictObject({ name: dnsSubdomain, key: dataKey, optional });

const envVar = z
  .strictObject({
    name: matching("[-._A-Za-z][-.\\w]*", "a variable's name", "Use letters, digits and underscores."),
    value: scalarText().optional(),
    valueFrom: z
      .strictObject({
        secretKeyRef: keyRef.optional(),
        configMapKeyRef: keyRef.optional(),
        fieldRef: z.strictObject({ fieldPath: z.string() }).optional(),
        resourceFieldRef: withCheck(
          z.strictObject({ resource: z.string(), divisor: quantity.optional() }),
          checkDivisor,
        ).optional(),
      })
      .refine((source) => Object.keys(source).length === 1, refusal("A value has one source.", "Give exactly one."))
      .optional(),
  })
  .refine(
    ({ value, valueFrom }) => (value === undefined) !== (valueFrom === undefined),
    refusal("A variable has either value or valueFrom.", "Give exactly one."),
  );

const mode = z.int().min(0).max(0o777).optional();
const items = z.array(z.strictObject({ key: dataKey, path: z.string().min(1), mode })).optional();
const HOST_PATH_TYPES = [
  "Directory",
  "DirectoryOrCreate",
  "File",
  "FileOrCreate",
  "Socket",
  "CharDevice",
  "BlockDevice",
] as const;

const volume = z
  .strictObject({
    name: dnsLabel,
    configMap: z.strictObject({ name: dnsSubdomain, items, defaultMode: mode, optional }).optional(),
    secret: z.strictObject({ secretName: dnsSubdomain, items, defaultMode: mode, optional }).optional(),
    emptyDir: withCheck(
      z.strictObject({ medium: z.literal("Memory").optional(), sizeLimit: quantity.optional() }),
      checkSizeLimit,
    ).optional(),
    hostPath: z.strictObject({ path: absolutePath, type: z.enum(HOST_PATH_TYPES).optional() }).optional(),
    persistentVolumeClaim: z.strictObject({ claimName: dnsSubdomain, readOnly: optional }).optional(),
    csi: z
      .strictObject({
        driver: dnsSubdomain,
        readOnly: optional,
        volumeAttributes: z.record(z.string(), scalarText()).optional(),
      })
      .optional(),
  })
  .refine(
    (each) => Object.keys(each).length === 2,
    refusal(
      "A volume has one source.",
      "Give one of configMap, secret, emptyDir, hostPath, persistentVolumeClaim and csi.",
    ),
  );

const volumeMount = z.strictObject({
  name: dnsLabel,
  mountPath: absolutePath,
  subPath: z.string().optional(),
  readOnly: optional,
  mountPropagation: z.enum(["None", "HostToContainer", "Bidirectional"]).optional(),
});

/** Spread this into a component's schema, and into that of each of its workloads. */
export const workloadShape = {
  nodeSelector: labels.optional().describe("Labels that a node must have. Merged by key."),
  affinity: affinity.optional().describe("As in a pod. Maps merge and lists replace."),
  tolerations: z.array(toleration).optional().describe("As in a pod. Merged by key and effect."),
  resources: resources.optional().describe("Requests and limits of the main container. Merged by resource."),
  priorityClassName: dnsSubdomain.optional().describe("A PriorityClass that exists."),
  runtimeClassName: dnsSubdomain.optional().describe("A RuntimeClass that exists."),
  labels: userLabels.optional().describe("Added to the workload and its pods, never to the selector."),
  annotations: annotations.optional().describe("Added to the pods."),
  securityContext: securityContext.optional().describe("Merged over the main container's."),
  podSecurityContext: podSecurityContext.optional().describe("Merged over the pod's."),
  env: z.array(envVar).optional().describe("Variables of the main container. Merged by name."),
  volumes: z.array(volume).optional().describe("Volumes of the pod. Merged by name."),
  volumeMounts: z.array(volumeMount).optional().describe("Mounts of the main container. Merged by mountPath."),
};

export const workloadOptions = z.strictObject(workloadShape);

export type WorkloadOptions = z.output<typeof workloadOptions>;
export type Resources = z.output<typeof resources>;

/** Two lists as one, in which an entry of `over` replaces the one with the same key. */
export function mergeList<T>(base: T[] = [], over: T[] = [], keyOf: (item: T) => string): T[] | undefined {
  return unlessEmpty(uniqueBy([...base, ...over], keyOf));
}

function mergePair(base: WorkloadOptions, over: WorkloadOptions): WorkloadOptions {
  const keys = Object.keys(workloadShape) as (keyof WorkloadOptions)[];
  return {
    ...Object.fromEntries(keys.map((key) => [key, deepMerge<unknown>(base[key], over[key])])),
    tolerations: mergeTolerations(base.tolerations, over.tolerations),
    env: mergeList(base.env, over.env, ({ name }) => name),
    volumes: mergeList(base.volumes, over.volumes, ({ name }) => name),
    volumeMounts: mergeList(base.volumeMounts, over.volumeMounts, ({ mountPath }) => mountPath),
  };
}

/** One list may tolerate several values of a taint, so entries replace only those of `base`, never each other. */
export function mergeTolerations(base: Toleration[] = [], over: Toleration[] = []): Toleration[] | undefined {
  const kept = base.filter((old) => !over.some(({ key, effect }) => key === old.key && effect === old.effect));
  return unlessEmpty([...kept, ...over]);
}

/** Merges from the least specific to the most. Keys of a level that are not workload options are left out. */
export function mergeOptions(...levels: readonly (WorkloadOptions | undefined)[]): WorkloadOptions {
  return levels.reduce<WorkloadOptions>((merged, level) => (level ? mergePair(merged, level) : merged), {});
}
