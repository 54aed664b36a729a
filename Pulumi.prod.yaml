# yaml-language-server: $schema=./flotilla.schema.json
# A hub, a GPU spoke and an edge site. The hub reaches its spokes through Open Cluster Management.
config:
  flotilla:extends: [stacks/base.yaml]
  flotilla:protect: true
  flotilla:kueue: { mode: ocm }
  flotilla:images:
    registry: mirror.example.com/upstream

  flotilla:clusters:
    hub:
      context: prod-hub
      network:
        podCidr: 10.10.0.0/16
        serviceCidr: 10.11.0.0/16
        wireguardCidr: 10.4.0.0/24
        nodeCidrs: [192.168.10.0/24]
      nodes:
        hub-2:
          labels: { openstack-control-plane: enabled }
      kilo:
        gateway: { endpoint: "198.51.100.10:51820" }
      novaScheduler:
        replicas: 3

    gpu-east:
      context: prod-gpu-east
      network:
        podCidr: 10.20.0.0/16
        serviceCidr: 10.21.0.0/16
        wireguardCidr: 10.4.1.0/24
        nodeCidrs: [192.168.20.0/24]
      nodes:
        gpu-2:
          labels: { accelerator: nvidia }
      kilo:
        gateway: { endpoint: "198.51.100.20:51820" }
      kueue:
        quotas:
          batch:
            cpu: { cpu: 32, memory: 128Gi }
          training:
            a100: { cpu: 96, memory: 768Gi, nvidia.com/gpu: 32 }

    edge-west:
      profiles: [edge]
      context: prod-edge-west
      network:
        podCidr: 10.42.0.0/16
        serviceCidr: 10.43.0.0/16
        wireguardCidr: 10.4.2.0/24
        nodeCidrs: [192.168.1.0/24]
      nodes:
        edge-1: {}
        edge-2:
          description: { fromFile: stacks/nodes/camera.yaml }
      kilo:
        gateway: { node: edge-1, keepalive: 25 }
