# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: prod
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/gpu-east/prod
  labels:
    accelerator: nvidia
    flotilla/kilo-gateway: "true"
  name: gpu-1
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/gpu-east/prod
  labels:
    accelerator: nvidia
  name: gpu-2
