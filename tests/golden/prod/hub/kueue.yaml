# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: research
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller-sa
  namespace: open-cluster-management-addon
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: open-cluster-management:kueue-addon:controller
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - secrets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - patch
      - update
  - apiGroups:
      - cluster.open-cluster-management.io
    resources:
      - managedclusters
      - placementdecisions
      - placements
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - multicluster.x-k8s.io
    resources:
      - clusterprofiles
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rbac.open-cluster-management.io
    resources:
      - clusterpermissions
    verbs:
      - get
      - list
      - watch
      - create
      - delete
      - patch
      - update
  - apiGroups:
      - authentication.open-cluster-management.io
    resources:
      - managedserviceaccounts
    verbs:
      - get
      - list
      - watch
      - create
      - delete
      - patch
      - update
  - apiGroups:
      - kueue.x-k8s.io
    resources:
      - admissionchecks
      - multikueueclusters
      - multikueueconfigs
    verbs:
      - get
      - list
      - watch
      - create
      - delete
      - patch
      - update
  - apiGroups:
      - kueue.x-k8s.io
    resources:
      - admissionchecks/status
    verbs:
      - patch
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: open-cluster-management:kueue-addon:controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: open-cluster-management:kueue-addon:controller
subjects:
  - kind: ServiceAccount
    name: kueue-addon-controller-sa
    namespace: open-cluster-management-addon
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller-leader
  namespace: open-cluster-management-addon
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - update
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller-leader
  namespace: open-cluster-management-addon
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-addon-controller-leader
subjects:
  - kind: ServiceAccount
    name: kueue-addon-controller-sa
    namespace: open-cluster-management-addon
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller-kubeconfigs
  namespace: kueue-system
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
      - delete
      - patch
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller-kubeconfigs
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-addon-controller-kubeconfigs
subjects:
  - kind: ServiceAccount
    name: kueue-addon-controller-sa
    namespace: open-cluster-management-addon
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app: kueue-addon-controller
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-controller
  namespace: open-cluster-management-addon
spec:
  replicas: 1
  selector:
    matchLabels:
      app: kueue-addon-controller
  template:
    metadata:
      labels:
        app: kueue-addon-controller
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: kueue
    spec:
      containers:
        - args:
            - /kueue-addon-controller
            - hub
          env:
            - name: KUEUE_NAMESPACE
              value: kueue-system
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: SERVICE_ACCOUNT_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.serviceAccountName
          image: mirror.example.com/upstream/quay.io/open-cluster-management/kueue-addon:v0.1.4
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8443
              scheme: HTTPS
            initialDelaySeconds: 30
            timeoutSeconds: 5
          name: kueue-addon-controller
          readinessProbe:
            httpGet:
              path: /healthz
              port: 8443
              scheme: HTTPS
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /tmp
              name: tmp
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kueue-addon-controller-sa
      volumes:
        - emptyDir: {}
          name: tmp
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: global
  namespace: kueue-system
spec:
  clusterSet: global
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-0.1.4-gpu-east
spec:
  addonName: multicluster-kueue-manager
  agentSpec:
    workload:
      manifests:
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata:
            annotations:
              addon.open-cluster-management.io/deletion-orphan: ""
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
              open-cluster-management.io/aggregate-to-work: "true"
            name: open-cluster-management:kueue-addon:work
          rules:
            - apiGroups:
                - kueue.x-k8s.io
              resources:
                - clusterqueues
                - localqueues
                - resourceflavors
              verbs:
                - create
                - delete
                - get
                - list
                - patch
                - update
                - watch
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: ResourceFlavor
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: a100
          spec:
            nodeLabels:
              accelerator: nvidia
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: ResourceFlavor
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: cpu
          spec: {}
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: ClusterQueue
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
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
                        nominalQuota: "32"
                      - name: memory
                        nominalQuota: 128Gi
            stopPolicy: None
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: LocalQueue
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: batch
            namespace: research
          spec:
            clusterQueue: batch
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: ClusterQueue
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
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
                        nominalQuota: "96"
                      - name: memory
                        nominalQuota: 768Gi
                      - name: nvidia.com/gpu
                        nominalQuota: "32"
            stopPolicy: None
        - apiVersion: kueue.x-k8s.io/v1beta2
          kind: LocalQueue
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: training
            namespace: research
          spec:
            clusterQueue: training
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon
  namespace: kueue-system
spec:
  clusterSets:
    - global
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            - managedCluster.metadata.name in ["gpu-east"]
  tolerations:
    - key: cluster.open-cluster-management.io/unreachable
      operator: Exists
    - key: cluster.open-cluster-management.io/unavailable
      operator: Exists
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: kueue-addon-gpu-east
  namespace: kueue-system
spec:
  clusterSets:
    - global
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            - managedCluster.metadata.name in ["gpu-east"]
  tolerations:
    - key: cluster.open-cluster-management.io/unreachable
      operator: Exists
    - key: cluster.open-cluster-management.io/unavailable
      operator: Exists
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multicluster-kueue-manager
spec:
  addOnMeta:
    description: Delivers Kueue's flavors and queues to the hub's spokes.
    displayName: Kueue
  installStrategy:
    placements:
      - name: kueue-addon
        namespace: kueue-system
      - configs:
          - group: addon.open-cluster-management.io
            name: kueue-addon-0.1.4-gpu-east
            resource: addontemplates
        name: kueue-addon-gpu-east
        namespace: kueue-system
    type: Placements
  supportedConfigs:
    - group: addon.open-cluster-management.io
      resource: addontemplates
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: queue-batch
  namespace: kueue-system
spec:
  clusterSets:
    - global
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            - managedCluster.metadata.name in ["gpu-east"]
  tolerations:
    - key: cluster.open-cluster-management.io/unreachable
      operator: Exists
    - key: cluster.open-cluster-management.io/unavailable
      operator: Exists
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: queue-training
  namespace: kueue-system
spec:
  clusterSets:
    - global
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            - managedCluster.metadata.name in ["gpu-east"]
  tolerations:
    - key: cluster.open-cluster-management.io/unreachable
      operator: Exists
    - key: cluster.open-cluster-management.io/unavailable
      operator: Exists
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: placement-batch
spec:
  controllerName: open-cluster-management.io/placement
  parameters:
    apiGroup: cluster.open-cluster-management.io
    kind: Placement
    name: queue-batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: placement-training
spec:
  controllerName: open-cluster-management.io/placement
  parameters:
    apiGroup: cluster.open-cluster-management.io
    kind: Placement
    name: queue-training
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multikueue-batch
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters:
    apiGroup: kueue.x-k8s.io
    kind: MultiKueueConfig
    name: queue-batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: multikueue-training
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters:
    apiGroup: kueue.x-k8s.io
    kind: MultiKueueConfig
    name: queue-training
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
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
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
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
          - research
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
      flavors:
        - name: multikueue
          resources:
            - name: cpu
              nominalQuota: "32"
            - name: memory
              nominalQuota: 128Gi
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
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
          - research
  resourceGroups:
    - coveredResources:
        - cpu
        - memory
        - nvidia.com/gpu
      flavors:
        - name: multikueue
          resources:
            - name: cpu
              nominalQuota: "96"
            - name: memory
              nominalQuota: 768Gi
            - name: nvidia.com/gpu
              nominalQuota: "32"
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
  namespace: research
spec:
  clusterQueue: batch
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: training
  namespace: research
spec:
  clusterQueue: training
