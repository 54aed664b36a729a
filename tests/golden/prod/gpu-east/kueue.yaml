# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/gpu-east/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: research
