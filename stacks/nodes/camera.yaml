# A camera node, in the format of MLSysOps. Flotilla fills in name and cluster_id, so nodes can share this file.
MLSysOpsNode:
  continuum_layer: far_edge
  environment: { node_type: bare_metal, os: ubuntu, container_runtime: [containerd] }
  hardware:
    cpu: { architecture: arm64, cores: 4 }
    memory: 8
  sensors:
    - camera: { model: imx477, framerate: 30 }
