# yaml-language-server: $schema=./flotilla.schema.json
# A hub, a GPU spoke and an edge spoke. `npm start` deploys this onto local clusters.
config:
  flotilla:accept:
    moving-tag: Nova's and the agents' images have no fixed tag. A real fleet sets their digests instead.

  flotilla:profiles:
    datacenter:
      kilo: { distribution: kubeadm, cni: flannel }
    edge:
      kilo: { distribution: k3s, cni: flannel }

  flotilla:kueue:
    mode: direct
    install: {}
    flavors:
      cpu: {}
      a100:
        nodeLabels: { accelerator: nvidia, ami: al2023 }
    queues:
      batch:
        namespaces: [team-a]
        flavors: [cpu]
      training:
        namespaces: [team-a, team-b]
        flavors: [a100]

  flotilla:clusters:
    hub:
      role: hub
      profiles: [datacenter]
      context: dev-hub
      network:
        podCidr: 10.10.0.0/16
        serviceCidr: 10.11.0.0/16
        wireguardCidr: 10.4.0.0/24
        nodeCidrs: [192.168.10.0/24]
      nodes:
        hub-1:
          labels: { openstack-control-plane: enabled }
      kilo:
        gateway: { node: hub-1, endpoint: "198.51.100.10:51820" }
      novaScheduler:
        namespace: openstack
        release: "2025.1"
        replicas: 2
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
          scheduler: { max_attempts: 5 }
          # These must be the same as in the rest of the cloud. This is what OpenStack-Helm sets today.
          oslo_messaging_rabbit:
            amqp_durable_queues: true
            rabbit_transient_quorum_queue: true
            use_queue_manager: true

    gpu-east:
      profiles: [datacenter]
      context: dev-gpu-east
      network:
        podCidr: 10.20.0.0/16
        serviceCidr: 10.21.0.0/16
        wireguardCidr: 10.4.1.0/24
        nodeCidrs: [192.168.20.0/24]
      nodes:
        node-1:
          labels: { accelerator: nvidia, ami: al2023 }
        node-2:
          labels: { accelerator: nvidia, ami: bottlerocket }
        node-3:
          labels: { accelerator: aws, ami: bottlerocket }
      kilo:
        gateway: { node: node-1, endpoint: "198.51.100.20:51820" }
      nodeFeatureDiscovery: {}
      devicePlugin:
        nodeSelector: { accelerator: nvidia }
        # Bottlerocket brings its own plugin, but still needs feature discovery.
        plugin:
          nodeSelector: { ami: al2023 }
        gfd: {}
        defaultConfig: shared
        configs:
          shared:
            version: v1
            sharing:
              timeSlicing:
                resources:
                  - { name: nvidia.com/gpu, replicas: 4 }
      kueue:
        quotas:
          batch:
            cpu: { cpu: 16, memory: 64Gi }
          training:
            a100: { cpu: 64, memory: 256Gi, nvidia.com/gpu: 32 }

    edge-west:
      profiles: [edge]
      context: dev-edge-west
      # The site is behind NAT, so the hub dials its API server at the gateway's WireGuard address.
      apiServer: https://10.4.2.1:6443
      tlsServerName: kubernetes
      network:
        podCidr: 10.42.0.0/16
        serviceCidr: 10.43.0.0/16
        wireguardCidr: 10.4.2.0/24
        nodeCidrs: [192.168.1.0/24]
      nodes:
        edge-1: {}
        edge-2:
          description:
            continuum_layer: edge
            environment: { node_type: bare_metal, os: ubuntu, container_runtime: [containerd] }
            hardware:
              cpu: { architecture: arm64, cores: 4 }
              memory: 8
      kilo:
        gateway: { node: edge-1, keepalive: 25 }
        advertise: []
      nodeAgent: {}
      kueue:
        quotas:
          batch:
            cpu: { cpu: 6500m, memory: 12Gi }
