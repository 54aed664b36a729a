/** Takes out of a manifest what the API server, its controllers and earlier installers have put in. */
import { ANY, isPlainObject, MANAGER_ANNOTATION, type Path, type Pattern, valueAt } from "../../../components/common";
import { type Manifest, qualifiedKind } from "../../recording/recording";

/** Only a manifest that was read from a cluster has one of these. */
const SIGNS_OF_EXPORT = ["creationTimestamp", "managedFields", "resourceVersion", "uid"];

const SERVER_METADATA = [
  ...SIGNS_OF_EXPORT,
  ...["deletionGracePeriodSeconds", "deletionTimestamp", "generateName", "generation", "selfLink"],
  // They hold UIDs. On any other cluster, the garbage collector would delete the object at once.
  "ownerReferences",
];

/** Labels and annotations, by key or by the start of one that ends in a slash. */
const FOREIGN_MARKS = [
  "app.kubernetes.io/managed-by",
  "argocd.argoproj.io/tracking-id",
  "deployment.kubernetes.io/revision",
  "deprecated.daemonset.template.generation",
  "flotilla/",
  "helm.toolkit.fluxcd.io/",
  // It repeats the whole manifest, with a Secret's values.
  "kubectl.kubernetes.io/last-applied-configuration",
  "kubernetes.io/metadata.name",
  "kubernetes.io/service-account.uid",
  "kustomize.toolkit.fluxcd.io/name",
  "kustomize.toolkit.fluxcd.io/namespace",
  "meta.helm.sh/",
  "pulumi.com/autonamed",
  "pv.kubernetes.io/bind-completed",
  "pv.kubernetes.io/bound-by-controller",
  "volume.beta.kubernetes.io/storage-provisioner",
  "volume.kubernetes.io/selected-node",
  "volume.kubernetes.io/storage-provisioner",
  MANAGER_ANNOTATION,
];

const JOB_LABELS = ["controller-uid", "job-name"].flatMap((key) => [key, `batch.kubernetes.io/${key}`]);

function inSpec(...keys: string[]): Path[] {
  return keys.map((key) => ["spec", key]);
}

/** The entries of a list whose name matches. */
function entriesNamed(manifest: Manifest, list: Path, pattern: RegExp): Path[] {
  const entries = valueAt(manifest, list);
  return (Array.isArray(entries) ? entries : []).flatMap((entry, index) =>
    pattern.test(String(valueAt(entry, ["name"]))) ? [[...list, index]] : [],
  );
}

/** The volume with the account's token, which admission adds to each pod. */
function tokenVolume(pod: Manifest): Path[] {
  const mounts = inSpec("containers", "initContainers").flatMap((list) =>
    [valueAt(pod, list) ?? []].flat().map((_, index) => [...list, index, "volumeMounts"]),
  );
  return [["spec", "volumes"], ...mounts].flatMap((list) => entriesNamed(pod, list, /^kube-api-access-/));
}

/** What the cluster has filled in. In a manifest that somebody wrote, the same fields are meant. */
function allocatedIn(manifest: Manifest): Pattern[] {
  const spec = (key: string): unknown => valueAt(manifest, ["spec", key]);
  const isAnnotated = (start: string): boolean =>
    Object.keys(manifest.metadata.annotations ?? {}).some((key) => key.startsWith(start));
  switch (qualifiedKind(manifest)) {
    case "Job": {
      const labels = [[], ["spec", "template"]].flatMap((at) =>
        JOB_LABELS.map((key) => [...at, "metadata", "labels", key]),
      );
      return spec("manualSelector") === true ? [] : [...inSpec("selector"), ...labels];
    }
    case "MutatingWebhookConfiguration":
    case "ValidatingWebhookConfiguration":
      return isAnnotated("cert-manager.io/inject-") ? [["webhooks", ANY, "clientConfig", "caBundle"]] : [];
    case "Namespace":
      return [["spec"]];
    case "PersistentVolume":
      return ["uid", "resourceVersion"].map((key) => ["spec", "claimRef", key]);
    case "PersistentVolumeClaim":
      return isAnnotated("pv.kubernetes.io/bound-by-controller") ? inSpec("volumeName") : [];
    case "Pod":
      return [...inSpec("nodeName"), ...tokenVolume(manifest)];
    case "Secret":
      return manifest.type === "kubernetes.io/service-account-token" ? [["data"]] : [];
    case "Service":
      return [
        ...inSpec("healthCheckNodePort", ...(spec("clusterIP") === "None" ? [] : ["clusterIP", "clusterIPs"])),
        // Clients know the port of a NodePort Service, so that one stays.
        ...(spec("type") === "LoadBalancer" ? [["spec", "ports", ANY, "nodePort"] as const] : []),
      ];
    case "ServiceAccount":
      return entriesNamed(manifest, ["secrets"], /-token-\w{5}$/);
    case "StatefulSet":
      return [["spec", "volumeClaimTemplates", ANY, "status"]];
    default:
      return [];
  }
}

function without(value: unknown, patterns: readonly Pattern[]): unknown {
  if (patterns.length === 0) return value;
  const kept = <Step>(parts: [Step, unknown][]): [Step, unknown][] =>
    parts.flatMap(([step, part]) => {
      const rests = patterns.filter(([first]) => first === ANY || first === step).map((each) => each.slice(1));
      return rests.some((rest) => rest.length === 0) ? [] : [[step, without(part, rests)]];
    });
  if (Array.isArray(value)) return kept([...value.entries()]).map(([, item]) => item);
  return isPlainObject(value) ? Object.fromEntries(kept(Object.entries(value))) : value;
}

export function withoutServerFields(manifest: Manifest): Manifest {
  const { metadata } = manifest;
  const isExport = SIGNS_OF_EXPORT.some((key) => key in metadata);
  const marks = (["labels", "annotations"] as const).flatMap((part) =>
    Object.keys(metadata[part] ?? {})
      .filter((key) => FOREIGN_MARKS.some((mark) => (mark.endsWith("/") ? key.startsWith(mark) : key === mark)))
      .map((key) => ["metadata", part, key]),
  );
  const isAggregated = qualifiedKind(manifest) === "ClusterRole" && manifest.aggregationRule;
  return without(manifest, [
    ["status"],
    ...SERVER_METADATA.map((key) => ["metadata", key]),
    ...marks,
    // A controller writes these rules, and would conflict with every apply.
    ...(isAggregated ? [["rules"]] : []),
    ...(isExport ? [["metadata", "finalizers"], ...allocatedIn(manifest)] : []),
  ]) as Manifest;
}
