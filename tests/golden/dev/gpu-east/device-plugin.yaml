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
    app.kubernetes.io/part-of: nvidia-device-plugin
    pod-security.kubernetes.io/enforce: privileged
  name: nvidia-device-plugin
---
apiVersion: v1
data:
  shared: |
    sharing:
      timeSlicing:
        resources:
          - name: nvidia.com/gpu
            replicas: 4
    version: v1
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-configs
  namespace: nvidia-device-plugin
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-service-account
  namespace: nvidia-device-plugin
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-gpu-feature-discovery
  namespace: nvidia-device-plugin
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-role
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-role-binding
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nvidia-device-plugin-role
subjects:
  - kind: ServiceAccount
    name: nvidia-device-plugin-service-account
    namespace: nvidia-device-plugin
  - kind: ServiceAccount
    name: nvidia-device-plugin-gpu-feature-discovery
    namespace: nvidia-device-plugin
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-gpu-feature-discovery
  namespace: nvidia-device-plugin
rules:
  - apiGroups:
      - nfd.k8s-sigs.io
    resources:
      - nodefeatures
    verbs:
      - get
      - create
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
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-gpu-feature-discovery
  namespace: nvidia-device-plugin
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nvidia-device-plugin-gpu-feature-discovery
subjects:
  - kind: ServiceAccount
    name: nvidia-device-plugin-gpu-feature-discovery
    namespace: nvidia-device-plugin
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/component: device-plugin
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: nvidia-device-plugin
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin
  namespace: nvidia-device-plugin
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: device-plugin
      app.kubernetes.io/name: nvidia-device-plugin
  template:
    metadata:
      annotations:
        checksum.flotilla/configs: 4c923f9aa55a93e0425f639b5192a63b
        kubectl.kubernetes.io/default-container: nvidia-device-plugin-ctr
      labels:
        app.kubernetes.io/component: device-plugin
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: nvidia-device-plugin
        app.kubernetes.io/part-of: nvidia-device-plugin
    spec:
      automountServiceAccountToken: true
      containers:
        - command:
            - config-manager
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ONESHOT
              value: "false"
            - name: NODE_LABEL
              value: nvidia.com/device-plugin.config
            - name: CONFIG_FILE_SRCDIR
              value: /available-configs
            - name: CONFIG_FILE_DST
              value: /config/config.yaml
            - name: DEFAULT_CONFIG
              value: shared
            - name: FALLBACK_STRATEGIES
              value: named,single
            - name: SEND_SIGNAL
              value: "true"
            - name: SIGNAL
              value: "1"
            - name: PROCESS_TO_SIGNAL
              value: nvidia-device-plugin
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: nvidia-device-plugin-sidecar
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
        - command:
            - nvidia-device-plugin
          env:
            - name: NVIDIA_VISIBLE_DEVICES
              value: all
            - name: NVIDIA_DRIVER_CAPABILITIES
              value: compute,utility
            - name: CONFIG_FILE
              value: /config/config.yaml
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: nvidia-device-plugin-ctr
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - mountPath: /var/lib/kubelet/device-plugins
              name: kubelet-device-plugins-dir
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
      initContainers:
        - command:
            - config-manager
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ONESHOT
              value: "true"
            - name: NODE_LABEL
              value: nvidia.com/device-plugin.config
            - name: CONFIG_FILE_SRCDIR
              value: /available-configs
            - name: CONFIG_FILE_DST
              value: /config/config.yaml
            - name: DEFAULT_CONFIG
              value: shared
            - name: FALLBACK_STRATEGIES
              value: named,single
            - name: SEND_SIGNAL
              value: "false"
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: nvidia-device-plugin-init
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
      nodeSelector:
        accelerator: nvidia
        ami: al2023
      priorityClassName: system-node-critical
      serviceAccountName: nvidia-device-plugin-service-account
      shareProcessNamespace: true
      tolerations:
        - key: CriticalAddonsOnly
          operator: Exists
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
      volumes:
        - hostPath:
            path: /var/lib/kubelet/device-plugins
            type: Directory
          name: kubelet-device-plugins-dir
        - configMap:
            name: nvidia-device-plugin-configs
          name: available-configs
        - emptyDir: {}
          name: config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: gpu-east
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/gpu-east/dev
  labels:
    app.kubernetes.io/component: gpu-feature-discovery
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: nvidia-device-plugin
    app.kubernetes.io/part-of: nvidia-device-plugin
  name: nvidia-device-plugin-gpu-feature-discovery
  namespace: nvidia-device-plugin
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: gpu-feature-discovery
      app.kubernetes.io/name: nvidia-device-plugin
  template:
    metadata:
      annotations:
        checksum.flotilla/configs: 4c923f9aa55a93e0425f639b5192a63b
        kubectl.kubernetes.io/default-container: gpu-feature-discovery-ctr
      labels:
        app.kubernetes.io/component: gpu-feature-discovery
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: nvidia-device-plugin
        app.kubernetes.io/part-of: nvidia-device-plugin
    spec:
      automountServiceAccountToken: true
      containers:
        - command:
            - config-manager
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ONESHOT
              value: "false"
            - name: NODE_LABEL
              value: nvidia.com/device-plugin.config
            - name: CONFIG_FILE_SRCDIR
              value: /available-configs
            - name: CONFIG_FILE_DST
              value: /config/config.yaml
            - name: DEFAULT_CONFIG
              value: shared
            - name: FALLBACK_STRATEGIES
              value: named,single
            - name: SEND_SIGNAL
              value: "true"
            - name: SIGNAL
              value: "1"
            - name: PROCESS_TO_SIGNAL
              value: gpu-feature-discovery
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: gpu-feature-discovery-sidecar
          securityContext:
            privileged: true
          volumeMounts:
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
        - command:
            - gpu-feature-discovery
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: CONFIG_FILE
              value: /config/config.yaml
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: gpu-feature-discovery-ctr
          securityContext:
            privileged: true
          volumeMounts:
            - mountPath: /sys
              name: host-sys
              readOnly: true
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
      initContainers:
        - command:
            - config-manager
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: ONESHOT
              value: "true"
            - name: NODE_LABEL
              value: nvidia.com/device-plugin.config
            - name: CONFIG_FILE_SRCDIR
              value: /available-configs
            - name: CONFIG_FILE_DST
              value: /config/config.yaml
            - name: DEFAULT_CONFIG
              value: shared
            - name: FALLBACK_STRATEGIES
              value: named,single
            - name: SEND_SIGNAL
              value: "false"
          image: nvcr.io/nvidia/k8s-device-plugin:v0.20.0
          imagePullPolicy: IfNotPresent
          name: gpu-feature-discovery-init
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - mountPath: /available-configs
              name: available-configs
            - mountPath: /config
              name: config
      nodeSelector:
        accelerator: nvidia
      priorityClassName: system-node-critical
      serviceAccountName: nvidia-device-plugin-gpu-feature-discovery
      shareProcessNamespace: true
      tolerations:
        - key: CriticalAddonsOnly
          operator: Exists
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
      volumes:
        - hostPath:
            path: /sys
            type: Directory
          name: host-sys
        - configMap:
            name: nvidia-device-plugin-configs
          name: available-configs
        - emptyDir: {}
          name: config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
