# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    accelerator: nvidia
    flotilla/kilo-gateway: "true"
  name: gpu-1
