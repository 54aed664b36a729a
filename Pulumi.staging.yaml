# yaml-language-server: $schema=./flotilla.schema.json
# A hub and one GPU spoke. Every merge reaches this stack first.
config:
  flotilla:extends: [stacks/base.yaml]

  flotilla:clusters:
    hub:
      context: staging-hub
      network:
        podCidr: 10.110.0.0/16
        serviceCidr: 10.111.0.0/16
        wireguardCidr: 10.5.0.0/24
        nodeCidrs: [192.168.110.0/24]
      kilo:
        gateway: { endpoint: "203.0.113.10:51820" }
      novaScheduler:
        replicas: 1

    gpu-east:
      context: staging-gpu-east
      network:
        podCidr: 10.120.0.0/16
        serviceCidr: 10.121.0.0/16
        wireguardCidr: 10.5.1.0/24
        nodeCidrs: [192.168.120.0/24]
      kilo:
        gateway: { endpoint: "203.0.113.20:51820" }
      kueue:
        quotas:
          batch:
            cpu: { cpu: 8, memory: 32Gi }
          training:
            a100: { cpu: 16, memory: 64Gi, nvidia.com/gpu: 4 }
