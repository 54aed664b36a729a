# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: team-a
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: team-b
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue-edge-west
  namespace: kueue-system
stringData:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
      - name: edge-west
        cluster:
          server: https://10.4.2.1:6443
          tls-server-name: kubernetes
          certificate-authority-data: cGxhY2Vob2xkZXJ+ZWRnZS13ZXN0fmZsb3RpbGxhLW11bHRpa3VldWUtdG9rZW4tMX5jYQ==
    users:
      - name: edge-west
        user:
          token: placeholder~edge-west~flotilla-multikueue-token-1~token
    contexts:
      - name: edge-west
        context:
          cluster: edge-west
          user: edge-west
    current-context: edge-west
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue-gpu-east
  namespace: kueue-system
stringData:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
      - name: gpu-east
        cluster:
          server: https://gpu-east.placeholder.invalid
          certificate-authority-data: cGxhY2Vob2xkZXJ+Z3B1LWVhc3R+ZmxvdGlsbGEtbXVsdGlrdWV1ZS10b2tlbi0xfmNh
    users:
      - name: gpu-east
        user:
          token: placeholder~gpu-east~flotilla-multikueue-token-1~token
    contexts:
      - name: gpu-east
        context:
          cluster: gpu-east
          user: gpu-east
    current-context: gpu-east
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata:
  annotations:
    flotilla/api-server: https://10.4.2.1:6443 as kubernetes
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/waitFor: condition=Active
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: edge-west
spec:
  clusterSource:
    kubeConfig:
      location: flotilla-multikueue-edge-west
      locationType: Secret
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata:
  annotations:
    flotilla/api-server: https://gpu-east.placeholder.invalid
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/waitFor: condition=Active
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: gpu-east
spec:
  clusterSource:
    kubeConfig:
      location: flotilla-multikueue-gpu-east
      locationType: Secret
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
spec:
  clusters:
    - edge-west
    - gpu-east
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
spec:
  clusters:
    - gpu-east
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/waitFor: jsonpath={.status.conditions[0].status}
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multikueue-batch
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters:
    apiGroup: kueue.x-k8s.io
    kind: MultiKueueConfig
    name: batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/waitFor: jsonpath={.status.conditions[0].status}
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multikueue-training
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters:
    apiGroup: kueue.x-k8s.io
    kind: MultiKueueConfig
    name: training
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multikueue
spec: {}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
spec:
  admissionChecksStrategy:
    admissionChecks:
      - name: multikueue-batch
  namespaceSelector:
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: In
        values:
          - team-a
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
      flavors:
        - name: multikueue
          resources:
            - name: cpu
              nominalQuota: 22500m
            - name: memory
              nominalQuota: 76Gi
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
spec:
  admissionChecksStrategy:
    admissionChecks:
      - name: multikueue-training
  namespaceSelector:
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: In
        values:
          - team-a
          - team-b
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
        - nvidia.com/gpu
      flavors:
        - name: multikueue
          resources:
            - name: cpu
              nominalQuota: "64"
            - name: memory
              nominalQuota: 256Gi
            - name: nvidia.com/gpu
              nominalQuota: "32"
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
  namespace: team-a
spec:
  clusterQueue: batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
  namespace: team-a
spec:
  clusterQueue: training
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
  namespace: team-b
spec:
  clusterQueue: training
