# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    kilo.squat.ai/leader: "true"
    kilo.squat.ai/persistent-keepalive: "25"
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    flotilla/kilo-gateway: "true"
    openstack-control-plane: enabled
  name: hub-1
