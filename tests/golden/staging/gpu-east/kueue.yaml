# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: research
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: a100
spec:
  nodeLabels:
    accelerator: nvidia
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: cpu
spec: {}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
spec:
  namespaceSelector:
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: In
        values:
          - research
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
      flavors:
        - name: cpu
          resources:
            - name: cpu
              nominalQuota: "8"
            - name: memory
              nominalQuota: 32Gi
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
  namespace: research
spec:
  clusterQueue: batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
spec:
  namespaceSelector:
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: In
        values:
          - research
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
        - nvidia.com/gpu
      flavors:
        - name: a100
          resources:
            - name: cpu
              nominalQuota: "16"
            - name: memory
              nominalQuota: 64Gi
            - name: nvidia.com/gpu
              nominalQuota: "4"
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
  namespace: research
spec:
  clusterQueue: training
---
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue
  namespace: kueue-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue
rules:
  - apiGroups:
      - kueue.x-k8s.io
    resources:
      - workloads
    verbs:
      - create
      - delete
      - get
      - list
      - watch
      - patch
      - update
  - apiGroups:
      - kueue.x-k8s.io
    resources:
      - workloads/status
    verbs:
      - get
      - patch
      - update
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - create
      - delete
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - jobs/status
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: flotilla-multikueue
subjects:
  - kind: ServiceAccount
    name: flotilla-multikueue
    namespace: kueue-system
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: staging
    kubernetes.io/service-account.name: flotilla-multikueue
    pulumi.com/patchFieldManager: flotilla/gpu-east/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-multikueue-token-1
  namespace: kueue-system
type: kubernetes.io/service-account-token
