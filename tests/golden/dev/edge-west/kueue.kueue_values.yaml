# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
controllerManager:
  manager:
    containerSecurityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
          - ALL
      readOnlyRootFilesystem: true
    image:
      pullPolicy: IfNotPresent
      repository: registry.k8s.io/kueue/kueue
      tag: v0.17.8
    podSecurityContext:
      runAsNonRoot: true
      seccompProfile:
        type: RuntimeDefault
    resources:
      limits:
        cpu: "2"
        memory: 512Mi
      requests:
        cpu: 500m
        memory: 512Mi
managerConfig:
  controllerManagerConfigYaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    clientConnection:
      burst: 100
      qps: 50
    controller:
      groupKindConcurrency:
        ClusterQueue.kueue.x-k8s.io: 1
        Job.batch: 5
        LocalQueue.kueue.x-k8s.io: 1
        Pod: 5
        ResourceFlavor.kueue.x-k8s.io: 1
        Workload.kueue.x-k8s.io: 5
    health:
      healthProbeBindAddress: :8081
    integrations:
      frameworks:
        - batch/job
    kind: Configuration
    leaderElection:
      leaderElect: true
      resourceName: c1f6bfd2.kueue.x-k8s.io
    metrics:
      bindAddress: :8443
    namespace: kueue-system
    webhook:
      port: 9443
