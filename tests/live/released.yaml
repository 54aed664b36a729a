# The stack that the upgrade test deploys with each release, as this file was in that release.
# Before a release, add the new keys that dev does not use. After it, add its commit to tests/support/release.ts.
config:
  flotilla:extends: [../../Pulumi.dev.yaml]
  flotilla:kueue:
    priorityClasses:
      urgent: { value: 100 }
    cohorts:
      shared: {}
    queues:
      batch: { cohort: shared }
      training: { cohort: shared }
    tenants:
      team-a:
        localQueues: { default: { clusterQueue: batch } }
        submitters: [{ kind: Group, name: team-a }]
        podSecurity: baseline
  flotilla:clusters:
    gpu-east:
      patches:
        cost-center:
          target: { kind: Namespace, name: team-a }
          merge: { metadata: { labels: { cost-center: "4711" } } }
      objects:
        priority: { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: platform }, value: 1000 }
