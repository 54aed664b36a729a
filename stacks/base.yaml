# yaml-language-server: $schema=../flotilla.schema.json
# What staging and prod share. A change here reaches both, so try it in Pulumi.staging.yaml first.
config:
  flotilla:accept:
    moving-tag: Nova's and the agents' images have no fixed tag. A real fleet sets their digests instead.

  flotilla:profiles:
    datacenter:
      kilo: { distribution: kubeadm, cni: flannel }

    # Small sites behind NAT, whose nodes may be switched off.
    edge:
      kilo:
        distribution: k3s
        cni: flannel
        advertise: []
      readiness: { allowDeadNodes: true }

    gpu:
      devicePlugin:
        nodeSelector: { accelerator: nvidia }
        defaultConfig: shared
        configs:
          shared:
            version: v1
            sharing:
              timeSlicing:
                resources:
                  - { name: nvidia.com/gpu, replicas: 2 }

  flotilla:kueue:
    mode: direct
    flavors:
      cpu: {}
      a100:
        nodeLabels: { accelerator: nvidia }
    queues:
      batch:
        namespaces: [research]
        flavors: [cpu]
      training:
        namespaces: [research]
        flavors: [a100]

  # Both environments have these clusters. Each gives them its own contexts, addresses and quotas.
  flotilla:clusters:
    hub:
      role: hub
      profiles: [datacenter]
      nodes:
        hub-1:
          labels: { openstack-control-plane: enabled }
      kilo:
        gateway: { node: hub-1 }
      novaScheduler:
        namespace: openstack
        release: "2025.1"
        database:
          host: mariadb.openstack.svc
          apiName: nova_api
          name: nova
          cell0Name: nova_cell0
          account: { adminSecret: mariadb-admin }
        messaging:
          hosts: [rabbitmq.openstack.svc]
          vhost: nova
          account: { adminSecret: rabbitmq-admin }
        placement:
          authUrl: http://keystone-api.openstack.svc:5000/v3
          account: { existingSecret: nova-placement }
        conf:
          # These must be the same as in the rest of the cloud. This is what OpenStack-Helm sets today.
          oslo_messaging_rabbit:
            amqp_durable_queues: true
            rabbit_transient_quorum_queue: true
            use_queue_manager: true

    gpu-east:
      profiles: [datacenter, gpu]
      nodes:
        gpu-1:
          labels: { accelerator: nvidia }
      kilo:
        gateway: { node: gpu-1 }
