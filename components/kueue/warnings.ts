import { warningFrom } from "../common";

export const WARNINGS = {
  "kueue-unused-flavor": "No queue lists a flavor.",
  "kueue-unused-entry": "Nothing names a topology, a cohort or an admission check.",
  "kueue-name-nearly-declared":
    "A topology, cohort or check has no entry, and one that nothing names is spelt nearly alike.",
  "kueue-topology-not-on-hub": "A flavor's topology is not in `topologies`, so the hub admits no job that asks for it.",
  "kueue-no-pod-security": "A tenant has submitters and no Pod Security level.",
  "kueue-namespace-not-selected":
    "A queue's `namespaceSelector` does not match the namespace of one of its LocalQueues.",
  "kueue-weight-without-effect":
    "Kueue ignores a weight, because the queue or Kueue's configuration does not share that way.",
  "kueue-pods-limit-all": "One flavor's quota of `pods` also limits the jobs of the queue's other flavors.",
  "kueue-preemption-not-orchestrated": "Several spokes may each stop a job for the same waiting one.",
  "kueue-other-lender":
    "Quota from outside the stack is in a queue's cohort, so the hub may refuse a Job that could run.",
  "kueue-resources-rewritten": "Kueue's configuration leaves out or replaces a resource by which the hub refuses Jobs.",
  "kueue-queue-without-tenant": "A queue admits no namespace's jobs, and is in no cohort to which it could lend.",
  "kueue-queue-without-quota": "No cluster has quota in a queue.",
  "kueue-cluster-without-quota": "A cluster has a `kueue` key and no quota.",
  "kueue-unknown-resource": "A quota names a resource that no node offers.",
  "kueue-unused-external-resource": "No quota names an entry of `externalResources`.",
  "kueue-taint-without-effect": "A flavor's taint keeps no job out.",
  "kueue-no-cpu-or-memory": "A queue or a flavor has quota, but none of `cpu` or none of `memory`.",
  "kueue-flavors-exclude-each-other": "A job would need two flavors at once, and no node can have the labels of both.",
  "kueue-flavor-matches-no-node": "A flavor's labels match no declared node or pool of a cluster with quota in it.",
  "kueue-flavor-nodes-tainted": "Every declared node of a flavor has a taint that the flavor does not provide for.",
  "kueue-gpu-not-on-flavor": "A flavor has quota of a GPU resource that none of its declared nodes will advertise.",
  "kueue-config-unchecked":
    "`install.config` has a key or a gate that only a later Kueue than the pinned one can know.",
  "kueue-holds-own-job": "Kueue would suspend one of the stack's own jobs, because it names no queue.",
  "kueue-image-other-version": "Kueue's image is of another minor version than its chart.",
  "kueue-option-not-applied": "Kueue's chart has no value for one of the cluster's `workloadDefaults`.",
  "kueue-old-controller": "The add-on's controller names spokes in a way that the preflight does not know.",
  "kueue-spoke-behind-nat": "In `direct` mode, a spoke behind NAT has quota and no `apiServer`.",
  "kueue-hub-retired": "The mode dispatches jobs from a hub, and the stack has none since a cluster was retired.",
  "kueue-jobs-cut-off": "The hub would stop following jobs that still run on spokes.",
} as const;

export const warning = warningFrom(WARNINGS);
