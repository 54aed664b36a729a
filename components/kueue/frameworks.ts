import { apiGroupOf, groupBy, type PolicyRule, rule } from "../common";

interface Framework {
  readonly apiVersion: string;
  readonly kind: string;
  /** The command that installs its CRD and controller. None for a built-in kind. */
  readonly install?: string;
  /** The first release of the OCM add-on's controller whose compiled-in role covers it, if any does. */
  readonly ocm: string | false;
}

const APPLY = "kubectl --context CONTEXT apply --server-side";

const released = (repository: string, version: string, file: string): string =>
  `${APPLY} -f https://github.com/${repository}/releases/download/${version}/${file}`;

const kustomized = (folder: string, version: string): string => `${APPLY} -k 'github.com/${folder}?ref=${version}'`;

function kubeflow(kind: string, ocm: Framework["ocm"] = "v0.1.1"): Framework {
  const install = kustomized("kubeflow/training-operator/manifests/overlays/standalone", "v1.9.3");
  return { apiVersion: "kubeflow.org/v1", kind, install, ocm };
}

function ray(kind: string, ocm: Framework["ocm"] = "v0.1.4"): Framework {
  const install = kustomized("ray-project/kuberay/ray-operator/config/default", "v1.6.2");
  return { apiVersion: "ray.io/v1", kind, install, ocm };
}

/**
 * The kinds that MultiKueue can dispatch, by their name in Kueue's `integrations.frameworks`. The releases are those
 * that Kueue 0.17.8 is built against.
 */
const TABLE = {
  "batch/job": { apiVersion: "batch/v1", kind: "Job", ocm: "v0.1.1" },
  "jobset.x-k8s.io/jobset": {
    apiVersion: "jobset.x-k8s.io/v1alpha2",
    kind: "JobSet",
    install: released("kubernetes-sigs/jobset", "v0.11.1", "manifests.yaml"),
    ocm: "v0.1.1",
  },
  "kubeflow.org/jaxjob": kubeflow("JAXJob", false),
  "kubeflow.org/mpijob": {
    apiVersion: "kubeflow.org/v2beta1",
    kind: "MPIJob",
    install: kustomized("kubeflow/mpi-operator/manifests/overlays/standalone", "v0.8.0"),
    ocm: "v0.1.1",
  },
  "kubeflow.org/paddlejob": kubeflow("PaddleJob"),
  "kubeflow.org/pytorchjob": kubeflow("PyTorchJob"),
  "kubeflow.org/tfjob": kubeflow("TFJob"),
  "kubeflow.org/xgboostjob": kubeflow("XGBoostJob"),
  "leaderworkerset.x-k8s.io/leaderworkerset": {
    apiVersion: "leaderworkerset.x-k8s.io/v1",
    kind: "LeaderWorkerSet",
    install: released("kubernetes-sigs/lws", "v0.8.0", "manifests.yaml"),
    ocm: false,
  },
  pod: { apiVersion: "v1", kind: "Pod", ocm: "v0.1.4" },
  "ray.io/raycluster": ray("RayCluster"),
  "ray.io/rayjob": ray("RayJob"),
  "ray.io/rayservice": ray("RayService", false),
  statefulset: { apiVersion: "apps/v1", kind: "StatefulSet", ocm: false },
  "trainer.kubeflow.org/trainjob": {
    apiVersion: "trainer.kubeflow.org/v1alpha1",
    kind: "TrainJob",
    install: kustomized("kubeflow/trainer/manifests/overlays/manager", "v2.2.0"),
    ocm: false,
  },
  "workload.codeflare.dev/appwrapper": {
    apiVersion: "workload.codeflare.dev/v1beta2",
    kind: "AppWrapper",
    install: released("project-codeflare/appwrapper", "v1.2.0", "install.yaml"),
    ocm: "v0.1.4",
  },
} satisfies Record<string, Framework>;

export type FrameworkName = keyof typeof TABLE;

export const FRAMEWORKS: Readonly<Record<FrameworkName, Framework>> = TABLE;

export const KUEUE_GROUP = "kueue.x-k8s.io";

/** The `partOf` of each requirement that an installation of Kueue meets. */
export const KUEUE_ITSELF = "Kueue";

const COPY = ["create", "delete", "get", "list", "watch"];

/** The plural names of these kinds of job, by API group. */
function pluralsOf(frameworks: readonly FrameworkName[]): [group: string, plurals: string[]][] {
  const kinds = [...frameworks].sort().map((name) => FRAMEWORKS[name]);
  return Array.from(groupBy(kinds, apiGroupOf), ([group, members]) => [group, members.map(pluralOf)]);
}

function pluralOf({ kind }: Pick<Framework, "kind">): string {
  return `${kind.toLowerCase()}s`;
}

export function jobRules(frameworks: readonly FrameworkName[], verbs: readonly string[]): PolicyRule[] {
  return pluralsOf(frameworks).map(([group, plurals]) => rule(group, plurals, verbs));
}

/** All that the hub may do on a spoke: copy jobs and their Workloads there, follow them and remove them. */
export function workerRules(frameworks: readonly FrameworkName[]): PolicyRule[] {
  return [
    rule(KUEUE_GROUP, ["workloads"], [...COPY, "patch", "update"]),
    rule(KUEUE_GROUP, ["workloads/status"], ["get", "patch", "update"]),
    ...pluralsOf(frameworks).flatMap(([group, plurals]) => {
      const statuses = plurals.map((plural) => `${plural}/status`);
      return [rule(group, plurals, COPY), rule(group, statuses, ["get"])];
    }),
  ];
}
