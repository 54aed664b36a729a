# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: research
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/api-server: https://gpu-east.placeholder.invalid
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: batch
spec:
  clusters:
    - gpu-east
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
              nominalQuota: "16"
            - name: memory
              nominalQuota: 64Gi
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
              nominalQuota: "32"
            - name: memory
              nominalQuota: 128Gi
            - name: nvidia.com/gpu
              nominalQuota: "8"
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    - expression: variables.need[0] <= 8.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[0] * 1000.0 + 0.5)) / 1000.0) + " of cpu" + ", and the most that one spoke can give it in queue batch is 8, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[1] <= 34359738368.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(int(variables.need[1] / 1048576.0)) + "Mi of memory" + ", and the most that one spoke can give it in queue batch is 32Gi, on gpu-east. A Job runs on one spoke."'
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
    - expression: "[[[{0: 8.0, 1: 34359738368.0, 2: 0.0}]]]"
      name: spokes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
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
    - expression: variables.need[0] <= 16.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[0] * 1000.0 + 0.5)) / 1000.0) + " of cpu" + ", and the most that one spoke can give it in queue training is 16, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[1] <= 68719476736.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(int(variables.need[1] / 1048576.0)) + "Mi of memory" + ", and the most that one spoke can give it in queue training is 64Gi, on gpu-east. A Job runs on one spoke."'
    - expression: variables.need[2] <= 4.0 * 1.000000001
      messageExpression: '"This Job asks for " + string(double(int(variables.need[2] * 1000.0 + 0.5)) / 1000.0) + " of nvidia.com/gpu" + ", and the most that one spoke can give it in queue training is 4, on gpu-east. A Job runs on one spoke."'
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
    - expression: "[[[{0: 16.0, 1: 68719476736.0, 2: 4.0}]]]"
      name: spokes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kueue
  name: flotilla-fit-training
spec:
  policyName: flotilla-fit-training
  validationActions:
    - Deny
