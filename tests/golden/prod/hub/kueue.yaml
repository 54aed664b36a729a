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
                - admissionchecks
                - clusterqueues
                - cohorts
                - localqueues
                - provisioningrequestconfigs
                - resourceflavors
                - topologies
                - workloadpriorityclasses
              verbs:
                - create
                - delete
                - get
                - list
                - patch
                - update
                - watch
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: flotilla-multikueue-workloads
          rules:
            - apiGroups:
                - kueue.x-k8s.io
              resources:
                - workloads
              verbs:
                - patch
                - update
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata:
            labels:
              app.kubernetes.io/managed-by: flotilla
              flotilla/delivered-by: ocm
            name: flotilla-multikueue-workloads
          roleRef:
            apiGroup: rbac.authorization.k8s.io
            kind: ClusterRole
            name: flotilla-multikueue-workloads
          subjects:
            - kind: ServiceAccount
              name: multikueue
              namespace: open-cluster-management-agent-addon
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
              nominalQuota: "64"
            - name: memory
              nominalQuota: 256Gi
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
              nominalQuota: "192"
            - name: memory
              nominalQuota: 1536Gi
            - name: nvidia.com/gpu
              nominalQuota: "64"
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
  name: training
  namespace: research
spec:
  clusterQueue: training
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-job-hints
spec:
  failurePolicy: Ignore
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - research
    resourceRules:
      - apiGroups:
          - batch
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - jobs
  validations:
    - expression: variables.queue != "" || has(object.metadata.ownerReferences)
      messageExpression: '"This Job names no queue, so it runs on the hub itself, outside all quotas. Set its label kueue.x-k8s.io/queue-name to one of: " + variables.queues[request.namespace].join(", ") + "."'
    - expression: variables.queue == "" || variables.queue in variables.queues[request.namespace]
      messageExpression: '"The fleet has no queue " + variables.queue + " in this namespace. Unless somebody else has made it, this Job waits for ever. The fleet has: " + variables.queues[request.namespace].join(", ") + "."'
    - expression: variables.priority in [""]
      messageExpression: '"The fleet has no priority class " + variables.priority + ". Unless somebody else has made it, this Job is never queued."'
    - expression: '!(request.namespace + "/" + object.metadata.?labels[?"kueue.x-k8s.io/queue-name"].orValue("") in ["research/batch","research/training"]) || variables.count == 0 || size(variables.unknown) == 0'
      messageExpression: "\"This Job asks for \" + variables.unknown[0][0] + \", of which no spoke has quota. Unless Kueue's configuration leaves that out, the Job waits for ever.\""
  variables:
    - expression: '{"research": ["batch","training"]}'
      name: queues
    - expression: object.metadata.?labels[?"kueue.x-k8s.io/queue-name"].orValue("")
      name: queue
    - expression: object.metadata.?labels[?"kueue.x-k8s.io/priority-class"].orValue("")
      name: priority
    - expression: object.spec.template.spec
      name: pod
    - expression: variables.pod.?initContainers.orValue([])
      name: starters
    - expression: variables.pod.containers + variables.starters.filter(c, c.?restartPolicy.orValue("") == "Always")
      name: lasting
    - expression: int(object.spec.?parallelism.orValue(1))
      name: parallelism
    - expression: '[variables.parallelism, int(object.spec.?completions.orValue(variables.parallelism)), int(object.metadata.?annotations[?"kueue.x-k8s.io/job-min-parallelism"].orValue(string(variables.parallelism)))].min()'
      name: count
    - expression: (variables.lasting + variables.starters).map(c, (c.?resources.?requests.orValue({}).map(r, string(r)) + c.?resources.?limits.orValue({}).map(r, string(r))).filter(r, !(r in ["cpu","memory","nvidia.com/gpu"]) && quantity(string(c.?resources.?requests[?r].or(c.?resources.?limits[?r]).orValue("0"))).asApproximateFloat() > 0.0)).filter(found, size(found) > 0)
      name: unknown
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-job-hints
spec:
  policyName: flotilla-job-hints
  validationActions:
    - Warn
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-fit-batch
spec:
  failurePolicy: Ignore
  matchConditions:
    - expression: request.namespace + "/" + object.metadata.?labels[?"kueue.x-k8s.io/queue-name"].orValue("") in ["research/batch"]
      name: own-queue
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - research
    resourceRules:
      - apiGroups:
          - batch
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - jobs
  validations:
    - expression: variables.need[0] <= 32.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[0] * 1000.0 + 0.5)) / 1000.0) + " of cpu" + ", and the most that one spoke can give it in queue batch is 32, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[1] <= 137438953472.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(int(variables.need[1] / 1048576.0)) + "Mi of memory" + ", and the most that one spoke can give it in queue batch is 128Gi, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[2] <= 0.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[2] * 1000.0 + 0.5)) / 1000.0) + " of nvidia.com/gpu" + ", and no spoke has quota of that in queue batch."'
    - expression: variables.spokes.exists(spoke, spoke.all(choices, choices.exists(limits, limits.all(i, variables.need[i] <= limits[i] * 1.000000001))))
      messageExpression: '"No one spoke of queue batch has a flavor with room for all that this Job asks for, though each amount alone would fit. To see the quotas, run: flotilla queues"'
  variables:
    - expression: object.spec.template.spec
      name: pod
    - expression: variables.pod.?initContainers.orValue([])
      name: starters
    - expression: variables.pod.containers + variables.starters.filter(c, c.?restartPolicy.orValue("") == "Always")
      name: lasting
    - expression: int(object.spec.?parallelism.orValue(1))
      name: parallelism
    - expression: '[variables.parallelism, int(object.spec.?completions.orValue(variables.parallelism)), int(object.metadata.?annotations[?"kueue.x-k8s.io/job-min-parallelism"].orValue(string(variables.parallelism)))].min()'
      name: count
    - expression: '["cpu","memory","nvidia.com/gpu"]'
      name: resources
    - expression: 'variables.resources.map(r, double(variables.count) * (r == "pods" ? 1.0 : variables.pod.?resources.?requests[?r].hasValue() ? quantity(string(variables.pod.?resources.?requests[?r].value())).asApproximateFloat() : ([([0.0] + variables.lasting.map(c, quantity(string(c.?resources.?requests[?r].or(c.?resources.?limits[?r]).orValue("0"))).asApproximateFloat())).sum()] + variables.starters.map(c, quantity(string(c.?resources.?requests[?r].or(c.?resources.?limits[?r]).orValue("0"))).asApproximateFloat())).max()))'
      name: need
    - expression: "[[[{0: 32.0, 1: 137438953472.0, 2: 0.0}]]]"
      name: spokes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-fit-batch
spec:
  policyName: flotilla-fit-batch
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-fit-training
spec:
  failurePolicy: Ignore
  matchConditions:
    - expression: request.namespace + "/" + object.metadata.?labels[?"kueue.x-k8s.io/queue-name"].orValue("") in ["research/training"]
      name: own-queue
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - research
    resourceRules:
      - apiGroups:
          - batch
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - jobs
  validations:
    - expression: variables.need[0] <= 96.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[0] * 1000.0 + 0.5)) / 1000.0) + " of cpu" + ", and the most that one spoke can give it in queue training is 96, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[1] <= 824633720832.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(int(variables.need[1] / 1048576.0)) + "Mi of memory" + ", and the most that one spoke can give it in queue training is 768Gi, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[2] <= 32.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[2] * 1000.0 + 0.5)) / 1000.0) + " of nvidia.com/gpu" + ", and the most that one spoke can give it in queue training is 32, on gpu-east. A Job runs on one spoke."'
    - expression: variables.spokes.exists(spoke, spoke.all(choices, choices.exists(limits, limits.all(i, variables.need[i] <= limits[i] * 1.000000001))))
      messageExpression: '"No one spoke of queue training has a flavor with room for all that this Job asks for, though each amount alone would fit. To see the quotas, run: flotilla queues"'
  variables:
    - expression: object.spec.template.spec
      name: pod
    - expression: variables.pod.?initContainers.orValue([])
      name: starters
    - expression: variables.pod.containers + variables.starters.filter(c, c.?restartPolicy.orValue("") == "Always")
      name: lasting
    - expression: int(object.spec.?parallelism.orValue(1))
      name: parallelism
    - expression: '[variables.parallelism, int(object.spec.?completions.orValue(variables.parallelism)), int(object.metadata.?annotations[?"kueue.x-k8s.io/job-min-parallelism"].orValue(string(variables.parallelism)))].min()'
      name: count
    - expression: '["cpu","memory","nvidia.com/gpu"]'
      name: resources
    - expression: 'variables.resources.map(r, double(variables.count) * (r == "pods" ? 1.0 : variables.pod.?resources.?requests[?r].hasValue() ? quantity(string(variables.pod.?resources.?requests[?r].value())).asApproximateFloat() : ([([0.0] + variables.lasting.map(c, quantity(string(c.?resources.?requests[?r].or(c.?resources.?limits[?r]).orValue("0"))).asApproximateFloat())).sum()] + variables.starters.map(c, quantity(string(c.?resources.?requests[?r].or(c.?resources.?limits[?r]).orValue("0"))).asApproximateFloat())).max()))'
      name: need
    - expression: "[[[{0: 96.0, 1: 824633720832.0, 2: 32.0}]]]"
      name: spokes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: prod
    pulumi.com/patchFieldManager: flotilla/hub/prod
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-fit-training
spec:
  policyName: flotilla-fit-training
  validationActions:
    - Deny
