# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    flotilla/kilo-gateway: "true"
  name: edge-1
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    mlsysops.eu/continuumLayer: node
  name: edge-2
