# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    accelerator: nvidia
    ami: al2023
    flotilla/kilo-gateway: "true"
  name: node-1
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    accelerator: nvidia
    ami: bottlerocket
  name: node-2
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    accelerator: aws
    ami: bottlerocket
  name: node-3
