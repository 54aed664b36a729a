# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
    pod-security.kubernetes.io/enforce: privileged
  name: node-feature-discovery
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nodefeatures.nfd.k8s-sigs.io
spec:
  group: nfd.k8s-sigs.io
  names:
    kind: NodeFeature
    plural: nodefeatures
    singular: nodefeature
  scope: Namespaced
  versions:
    - name: v1alpha1
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nodefeaturerules.nfd.k8s-sigs.io
spec:
  group: nfd.k8s-sigs.io
  names:
    kind: NodeFeatureRule
    plural: nodefeaturerules
    shortNames:
      - nfr
    singular: nodefeaturerule
  scope: Cluster
  versions:
    - name: v1alpha1
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-master
  namespace: node-feature-discovery
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-master
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
      - nodes/status
    verbs:
      - get
      - list
      - patch
      - update
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
  - apiGroups:
      - nfd.k8s-sigs.io
    resources:
      - nodefeatures
      - nodefeaturerules
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-master
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nfd-master
subjects:
  - kind: ServiceAccount
    name: nfd-master
    namespace: node-feature-discovery
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app: nfd-master
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-master
  namespace: node-feature-discovery
spec:
  replicas: 1
  selector:
    matchLabels:
      app: nfd-master
  template:
    metadata:
      labels:
        app: nfd-master
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: node-feature-discovery
    spec:
      containers:
        - command:
            - nfd-master
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          name: nfd-master
          ports:
            - containerPort: 8080
              name: http
          readinessProbe:
            failureThreshold: 10
            httpGet:
              path: /healthz
              port: http
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 30
            httpGet:
              path: /healthz
              port: http
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nfd-master
      tolerations:
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
---
apiVersion: v1
data:
  nfd-worker.conf: |
    core:
      featureSources:
        - all
      labelSources:
        - all
    sources:
      pci:
        deviceClassWhitelist:
          - "02"
          - "03"
          - 0b40
          - "12"
        deviceLabelFields:
          - vendor
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-worker-conf
  namespace: node-feature-discovery
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-worker
  namespace: node-feature-discovery
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-worker
  namespace: node-feature-discovery
rules:
  - apiGroups:
      - nfd.k8s-sigs.io
    resources:
      - nodefeatures
    verbs:
      - create
      - delete
      - get
      - update
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-worker
  namespace: node-feature-discovery
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nfd-worker
subjects:
  - kind: ServiceAccount
    name: nfd-worker
    namespace: node-feature-discovery
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app: nfd-worker
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-worker
  namespace: node-feature-discovery
spec:
  selector:
    matchLabels:
      app: nfd-worker
  template:
    metadata:
      annotations:
        checksum.flotilla/config: 95a8bd76595a304d5b20edd0a9e2c383
      labels:
        app: nfd-worker
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: node-feature-discovery
    spec:
      containers:
        - command:
            - nfd-worker
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.uid
          image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            initialDelaySeconds: 10
          name: nfd-worker
          ports:
            - containerPort: 8080
              name: http
          readinessProbe:
            failureThreshold: 10
            httpGet:
              path: /healthz
              port: http
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 5m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /host-boot
              name: host-boot
              readOnly: true
            - mountPath: /host-etc/os-release
              name: host-etc-os-release
              readOnly: true
            - mountPath: /host-lib
              name: host-lib
              readOnly: true
            - mountPath: /host-proc/swaps
              name: host-proc-swaps
              readOnly: true
            - mountPath: /host-sys
              name: host-sys
              readOnly: true
            - mountPath: /host-usr/lib
              name: host-usr-lib
              readOnly: true
            - mountPath: /etc/kubernetes/node-feature-discovery
              name: config
              readOnly: true
            - mountPath: /etc/kubernetes/node-feature-discovery/features.d
              name: features
              readOnly: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nfd-worker
      tolerations:
        - key: CriticalAddonsOnly
          operator: Exists
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
      volumes:
        - hostPath:
            path: /boot
          name: host-boot
        - hostPath:
            path: /etc/os-release
          name: host-etc-os-release
        - hostPath:
            path: /lib
          name: host-lib
        - hostPath:
            path: /proc/swaps
          name: host-proc-swaps
        - hostPath:
            path: /sys
          name: host-sys
        - hostPath:
            path: /usr/lib
          name: host-usr-lib
        - configMap:
            name: nfd-worker-conf
          name: config
        - hostPath:
            path: /etc/kubernetes/node-feature-discovery/features.d
            type: DirectoryOrCreate
          name: features
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-gc
  namespace: node-feature-discovery
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-gc
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
      - watch
  - apiGroups:
      - nfd.k8s-sigs.io
    resources:
      - nodefeatures
    verbs:
      - delete
      - list
  - apiGroups:
      - topology.node.k8s.io
    resources:
      - noderesourcetopologies
    verbs:
      - delete
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-gc
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nfd-gc
subjects:
  - kind: ServiceAccount
    name: nfd-gc
    namespace: node-feature-discovery
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app: nfd-gc
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: node-feature-discovery
  name: nfd-gc
  namespace: node-feature-discovery
spec:
  replicas: 1
  selector:
    matchLabels:
      app: nfd-gc
  template:
    metadata:
      labels:
        app: nfd-gc
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: node-feature-discovery
    spec:
      containers:
        - command:
            - nfd-gc
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            initialDelaySeconds: 10
          name: nfd-gc
          ports:
            - containerPort: 8080
              name: http
          readinessProbe:
            failureThreshold: 10
            httpGet:
              path: /healthz
              port: http
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 10m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nfd-gc
      tolerations:
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
