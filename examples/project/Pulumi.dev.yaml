# yaml-language-server: $schema=./node_modules/flotilla/flotilla.schema.json
# One edge cluster, with a feature of this project's own and a monitor for each program that serves metrics.
# For an editor to know the key teams, run `npx flotilla schema > flotilla.schema.json`, and name that file above.
config:
  flotilla:extends: [monitoring.yaml]
  flotilla:features: [features/teams.ts]

  flotilla:accept:
    moving-tag: The agents' images have no fixed tag. A real fleet sets their digests instead.
    node-agent-telemetry-images: These nodes pull from the public registries.

  flotilla:clusters:
    edge:
      context: edge
      profiles: [kilo-metrics, telemetry-metrics]
      nodes:
        # The cluster agent's collector needs a node without a description.
        edge-1: {}
        edge-2:
          description:
            continuum_layer: edge
            environment: { node_type: bare_metal, os: ubuntu, container_runtime: [containerd] }
            hardware:
              cpu: { architecture: arm64, cores: 4 }
              memory: 8
      kilo: { distribution: k3s, cni: flannel }
      nodeAgent: { telemetry: true }
      teams:
        vision: { group: vision-engineers }
