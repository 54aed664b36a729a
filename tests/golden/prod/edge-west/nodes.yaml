# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: prod
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/edge-west/prod
  labels:
    flotilla/kilo-gateway: "true"
  name: edge-1
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/edge-west/prod
  labels:
    mlsysops.eu/continuumLayer: node
  name: edge-2
