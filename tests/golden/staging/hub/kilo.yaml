# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kilo
  name: peers.kilo.squat.ai
spec:
  group: kilo.squat.ai
  names:
    kind: Peer
    listKind: PeerList
    plural: peers
    singular: peer
  scope: Cluster
  versions:
    - additionalPrinterColumns:
        - jsonPath: .spec.allowedIPs
          name: Allowed IPs
          type: string
        - jsonPath: .spec.publicKey
          name: Public key
          type: string
      name: v1alpha1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                allowedIPs:
                  items:
                    type: string
                  type: array
                endpoint:
                  properties:
                    dnsOrIP:
                      properties:
                        dns:
                          type: string
                        ip:
                          type: string
                      type: object
                    port:
                      format: int32
                      type: integer
                  required:
                    - dnsOrIP
                    - port
                  type: object
                persistentKeepalive:
                  type: integer
                presharedKey:
                  type: string
                publicKey:
                  type: string
              required:
                - allowedIPs
                - publicKey
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kilo
  name: kilo
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kilo
  name: kilo
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
      - patch
      - watch
  - apiGroups:
      - kilo.squat.ai
    resources:
      - peers
    verbs:
      - list
      - watch
  - apiGroups:
      - apiextensions.k8s.io
    resourceNames:
      - peers.kilo.squat.ai
    resources:
      - customresourcedefinitions
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kilo
  name: kilo
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kilo
subjects:
  - kind: ServiceAccount
    name: kilo
    namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: kilo
    app.kubernetes.io/part-of: kilo
  name: kilo
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kilo
      app.kubernetes.io/part-of: kilo
  template:
    metadata:
      labels:
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: kilo
        app.kubernetes.io/part-of: kilo
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - key: metadata.name
                    operator: NotIn
                    values:
                      - hub-1
      containers:
        - args:
            - --kubeconfig=/etc/kubernetes/kubeconfig
            - --hostname=$(NODE_NAME)
            - --cni=false
            - --compatibility=flannel
            - --local=false
            - --internal-cidr=$(NODE_IP)/32
            - --encapsulate=always
            - --mesh-granularity=location
            - --topology-label=flotilla/one-location
            - --subnet=10.5.0.0/24
            - --service-cidr=10.111.0.0/16
            - --interface=kilo0
            - --create-interface=true
            - --port=51820
            - --prioritise-private-addresses=false
            - --iptables-forward-rules=false
            - --resync-period=30s
            - --clean-up=true
            - --clean-up-interface=false
            - --listen=$(NODE_IP):1107
            - --log-level=info
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          image: docker.io/squat/kilo:0.7.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /health
              port: metrics
            periodSeconds: 20
            timeoutSeconds: 5
          name: kilo
          ports:
            - containerPort: 1107
              name: metrics
          readinessProbe:
            exec:
              command:
                - /bin/sh
                - -c
                - wget -Y off -qO- "http://$NODE_IP:1107/metrics" | grep -q '^kilo_nodes [1-9]'
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 48Mi
          securityContext:
            privileged: true
            runAsNonRoot: false
            runAsUser: 0
          volumeMounts:
            - mountPath: /var/lib/kilo
              name: kilo-dir
            - mountPath: /etc/kubernetes
              name: kubeconfig
              readOnly: true
            - mountPath: /lib/modules
              name: lib-modules
              readOnly: true
            - mountPath: /run/xtables.lock
              name: xtables-lock
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      serviceAccountName: kilo
      tolerations:
        - effect: NoSchedule
          operator: Exists
        - effect: NoExecute
          operator: Exists
      volumes:
        - hostPath:
            path: /var/lib/kilo
            type: DirectoryOrCreate
          name: kilo-dir
        - configMap:
            items:
              - key: kubeconfig.conf
                path: kubeconfig
            name: kube-proxy
          name: kubeconfig
        - hostPath:
            path: /lib/modules
          name: lib-modules
        - hostPath:
            path: /run/xtables.lock
            type: FileOrCreate
          name: xtables-lock
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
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
    app.kubernetes.io/part-of: kilo
  name: kilo-gateway
  namespace: kube-system
stringData:
  key: placeholder~hub~wireguard~1~hub-1~private-key
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: kilo-gateway
    app.kubernetes.io/part-of: kilo
  name: kilo-gateway
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kilo-gateway
      app.kubernetes.io/part-of: kilo
  template:
    metadata:
      annotations:
        flotilla/wireguard-public-key: placeholder~hub~wireguard~1~hub-1~private-key~public
        generation.flotilla/wireguard: "1"
      labels:
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: kilo-gateway
        app.kubernetes.io/part-of: kilo
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: flotilla/kilo-gateway
                    operator: Exists
                matchFields:
                  - key: metadata.name
                    operator: In
                    values:
                      - hub-1
      containers:
        - args:
            - --kubeconfig=/etc/kubernetes/kubeconfig
            - --hostname=$(NODE_NAME)
            - --cni=false
            - --compatibility=flannel
            - --local=false
            - --internal-cidr=$(NODE_IP)/32
            - --encapsulate=always
            - --mesh-granularity=location
            - --topology-label=flotilla/one-location
            - --subnet=10.5.0.0/24
            - --service-cidr=10.111.0.0/16
            - --interface=kilo0
            - --create-interface=true
            - --port=51820
            - --prioritise-private-addresses=false
            - --iptables-forward-rules=false
            - --resync-period=30s
            - --clean-up=true
            - --clean-up-interface=false
            - --listen=$(NODE_IP):1107
            - --log-level=info
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          image: docker.io/squat/kilo:0.7.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            httpGet:
              path: /health
              port: metrics
            periodSeconds: 20
            timeoutSeconds: 5
          name: kilo
          ports:
            - containerPort: 1107
              name: metrics
          readinessProbe:
            exec:
              command:
                - /bin/sh
                - -c
                - wget -Y off -qO- "http://$NODE_IP:1107/metrics" | grep -q '^kilo_leader 1'
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 48Mi
          securityContext:
            privileged: true
            runAsNonRoot: false
            runAsUser: 0
          volumeMounts:
            - mountPath: /var/lib/kilo
              name: kilo-dir
              readOnly: true
            - mountPath: /etc/kubernetes
              name: kubeconfig
              readOnly: true
            - mountPath: /lib/modules
              name: lib-modules
              readOnly: true
            - mountPath: /run/xtables.lock
              name: xtables-lock
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      serviceAccountName: kilo
      tolerations:
        - effect: NoSchedule
          operator: Exists
        - effect: NoExecute
          operator: Exists
      volumes:
        - name: kilo-dir
          secret:
            defaultMode: 256
            items:
              - key: key
                path: key
            secretName: kilo-gateway
        - configMap:
            items:
              - key: kubeconfig.conf
                path: kubeconfig
            name: kube-proxy
          name: kubeconfig
        - hostPath:
            path: /lib/modules
          name: lib-modules
        - hostPath:
            path: /run/xtables.lock
            type: FileOrCreate
          name: xtables-lock
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
---
apiVersion: kilo.squat.ai/v1alpha1
kind: Peer
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: staging
    pulumi.com/patchFieldManager: flotilla/hub/staging
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: kilo
    flotilla/linked-cluster: gpu-east
  name: gpu-east
spec:
  allowedIPs:
    - 10.5.1.0/24
    - 10.120.0.0/16
    - 10.121.0.0/16
  endpoint:
    dnsOrIP:
      ip: 203.0.113.20
    port: 51820
  publicKey: placeholder~gpu-east~wireguard~1~gpu-1~private-key~public
