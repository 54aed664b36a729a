# yaml-language-server: $schema=../flotilla.schema.json
# A university's batch system: a hub, a cluster on campus and one in a cloud. docs/kueue.md walks through it.
config:
  flotilla:kueue:
    mode: direct
    install: {}

    flavors:
      cpu: {}
      a100: { nodeLabels: { accelerator: a100 } }
      racked: { nodeLabels: { interconnect: infiniband }, topologyName: racks }
    topologies:
      racks:
        levels: [{ nodeLabel: example.edu/rack }, { nodeLabel: kubernetes.io/hostname }]

    priorityClasses:
      deadline: { value: 1000, description: "For the week before a paper is due." }
      whenever: { value: -100, description: "Runs on what is idle, and is stopped first." }

    admissionChecks:
      new-nodes:
        provisioningRequestConfig:
          provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io

    queues:
      # The two labs lend each other idle GPUs, and take their own back.
      vision: &lab
        flavors: [a100]
        cohort: labs
        preemption: { withinClusterQueue: LowerPriority, reclaimWithinCohort: Any }
      language: *lab
      # Jobs whose pods must share a rack.
      simulation: { namespaces: [physics], flavors: [racked] }
      # Cloud nodes that exist only while a job needs them.
      burst: { namespaces: [physics], flavors: [cpu], admissionChecks: [new-nodes] }
      # Small course work, on the hub itself. The course that has used least goes first.
      courses:
        flavors: [cpu]
        admissionScope: { admissionMode: UsageBasedAdmissionFairSharing }

    tenants:
      vision:
        localQueues: { default: { clusterQueue: vision } }
        submitters: [{ kind: Group, name: vision-lab }, { kind: ServiceAccount, name: pipeline }]
        viewers: [{ kind: Group, name: helpdesk }]
        podSecurity: baseline
      language:
        localQueues: { default: { clusterQueue: language } }
        submitters: [{ kind: Group, name: language-lab }]
        podSecurity: baseline
      physics:
        submitters: [{ kind: Group, name: physics }]
        podSecurity: baseline
      students:
        localQueues:
          statistics: { clusterQueue: courses, fairSharing: { weight: 2 } }
          robotics: { clusterQueue: courses }
        submitters: [{ kind: Group, name: students }]
        podSecurity: restricted

  flotilla:clusters:
    hub:
      role: hub
      context: uni-hub
      kueue:
        quotas:
          courses: { cpu: { cpu: 8, memory: 32Gi } }

    campus:
      context: uni-campus
      nodes:
        dgx-1: { labels: { accelerator: a100 } }
        ib-1: { labels: { interconnect: infiniband, example.edu/rack: r1 } }
        ib-2: { labels: { interconnect: infiniband, example.edu/rack: r2 } }
      devicePlugin: { nodeSelector: { accelerator: a100 } }
      kueue:
        quotas:
          vision: { a100: { cpu: 32, memory: 128Gi, nvidia.com/gpu: 4 } }
          language: { a100: { cpu: 32, memory: 128Gi, nvidia.com/gpu: 4 } }
          simulation: { racked: { cpu: 64, memory: 256Gi } }

    cloud:
      context: uni-cloud
      nodePools:
        general: {}
        gpus:
          labels: { example.com/gpu: a100-80gb }
          taints: [{ key: nvidia.com/gpu, effect: NoSchedule }]
      devicePlugin: { nodeSelector: { example.com/gpu: a100-80gb } }
      kueue:
        # The same flavor, as this cloud labels and taints its nodes.
        flavors:
          a100:
            nodeLabels: { example.com/gpu: a100-80gb }
            tolerations: [{ key: nvidia.com/gpu, operator: Exists }]
        quotas:
          vision: { a100: { cpu: 32, memory: 128Gi, nvidia.com/gpu: 4 } }
          language: { a100: { cpu: 32, memory: 128Gi, nvidia.com/gpu: 4 } }
          burst: { cpu: { cpu: 200, memory: 800Gi } }
