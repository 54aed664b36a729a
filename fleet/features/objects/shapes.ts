/**
 * The parts of a manifest that Flotilla itself reads, so that every reader of the recording can rely on their types.
 * All other fields pass, and the API server judges them in the preview.
 */
import { z } from "zod";
import { dnsLabel, labelKey, matching, quantity } from "../../../components/common";

const text = z.string();
const flag = z.boolean();
const texts = z.array(text);
const textMap = z.record(text, text);

/** A map with these optional keys and these required ones, and any others. */
function part(optional: z.ZodRawShape, required: z.ZodRawShape = {}): z.ZodType {
  return z.looseObject(optional).partial().extend(required);
}

function listOf(optional: z.ZodRawShape, required: z.ZodRawShape = {}): z.ZodType {
  return z.array(part(optional, required));
}

const amount = z.preprocess((value) => (typeof value === "number" ? String(value) : value), quantity);
const amounts = z.record(text, amount);
const marks = { labels: z.record(labelKey, text), annotations: z.record(text, text) };
const expressions = listOf({ values: texts }, { key: text, operator: text });
const source = part({ name: text, secretName: text, optional: flag, items: listOf({}, { key: text }) });
const keyRef = part({ optional: flag }, { name: text, key: text });
const user = { runAsUser: z.int(), runAsNonRoot: flag };

const containers = listOf(
  {
    args: texts,
    command: texts,
    env: listOf({ value: text, valueFrom: part({ secretKeyRef: keyRef, configMapKeyRef: keyRef }) }, { name: text }),
    envFrom: listOf({ secretRef: source, configMapRef: source }),
    ports: listOf({ hostPort: z.int(), protocol: text }, { containerPort: z.int() }),
    resources: part({ requests: amounts, limits: amounts }),
    securityContext: part({
      ...user,
      privileged: flag,
      allowPrivilegeEscalation: flag,
      capabilities: part({ add: texts, drop: texts }),
    }),
    volumeMounts: listOf({}, { name: text, mountPath: text }),
  },
  { name: text, image: text },
);

const nodeTerms = part({}, { nodeSelectorTerms: listOf({ matchExpressions: expressions, matchFields: expressions }) });

const pod = part(
  {
    affinity: part({ nodeAffinity: part({ requiredDuringSchedulingIgnoredDuringExecution: nodeTerms }) }),
    hostNetwork: flag,
    imagePullSecrets: listOf({}, { name: text }),
    initContainers: containers,
    nodeSelector: textMap,
    priorityClassName: text,
    runtimeClassName: text,
    securityContext: part(user),
    serviceAccountName: text,
    tolerations: listOf({ key: text, operator: text, value: text, effect: text }),
    volumes: listOf(
      {
        secret: source,
        configMap: source,
        projected: part({ sources: listOf({ secret: source, configMap: source }) }),
        persistentVolumeClaim: part({}, { claimName: text }),
      },
      { name: text },
    ),
  },
  { containers },
);

const template = part({ metadata: part(marks) }, { spec: pod });
const selector = part({ matchLabels: textMap, matchExpressions: expressions });
const claimTemplates = listOf({}, { metadata: part({}, { name: text }) });
const workload = part(
  {},
  { spec: part({ replicas: z.int(), volumeClaimTemplates: claimTemplates }, { selector, template }) },
);
const job = part({}, { spec: part({ suspend: flag }, { template }) });

const rules = listOf(
  { apiGroups: texts, resources: texts, resourceNames: texts, nonResourceURLs: texts },
  { verbs: texts },
);
const role = part({ rules, aggregationRule: part({ clusterRoleSelectors: z.array(selector) }) });
const named = { kind: text, name: text };
const binding = part({ subjects: listOf({ namespace: text }, named) }, { roleRef: part({}, named) });

const claim = part({ storageClassName: text }, { resources: part({}, { requests: part({}, { storage: amount }) }) });
const quotas = listOf({}, { name: text, resources: listOf({}, { name: text, nominalQuota: amount }) });
const definition = part(
  {},
  {
    group: text,
    names: part({}, { kind: text }),
    scope: z.enum(["Cluster", "Namespaced"]),
    versions: listOf({}, { name: text, served: flag }),
  },
);

/** What every manifest has. */
export const IDENTITY = z.looseObject({
  apiVersion: matching("([a-z0-9.-]+/)?[a-z0-9-]+", "an API version", "Write it as v1, or as example.com/v1."),
  kind: matching("[A-Za-z][A-Za-z0-9-]*", "a kind", "Use letters and digits, as in ConfigMap."),
  metadata: part(
    { ...marks, namespace: dnsLabel, finalizers: texts, ownerReferences: listOf({ controller: flag }) },
    { name: matching("(?!\\.\\.?$)[^/%\\n]+", "a valid name", "Use a name without / and %.") },
  ),
});

/** By qualified kind. */
export const SHAPES: ReadonlyMap<string, z.ZodType> = new Map(
  Object.entries({
    ClusterQueue: part({ spec: part({ resourceGroups: listOf({}, { flavors: quotas }) }) }),
    ClusterRole: role,
    ClusterRoleBinding: binding,
    ConfigMap: part({ data: textMap, binaryData: textMap }),
    CronJob: part({}, { spec: part({}, { jobTemplate: job }) }),
    CustomResourceDefinition: part({}, { spec: definition }),
    DaemonSet: workload,
    Deployment: workload,
    Job: job,
    PersistentVolumeClaim: part({}, { spec: claim }),
    Pod: template,
    PodTemplate: part({}, { template }),
    ReplicaSet: workload,
    ReplicationController: part({}, { spec: part({}, { template }) }),
    Role: role,
    RoleBinding: binding,
    StatefulSet: workload,
  }),
);
