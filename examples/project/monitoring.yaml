# yaml-language-server: $schema=./node_modules/flotilla/flotilla.schema.json
# A profile for each component whose programs serve metrics. A cluster that lists one needs the Prometheus Operator.
config:
  flotilla:profiles:
    # For a cluster with kilo.
    kilo-metrics:
      objects:
        kilo-metrics:
          apiVersion: v1
          kind: Service
          metadata:
            name: kilo-metrics
            namespace: kube-system
            labels: { metrics: kilo }
          spec:
            clusterIP: None
            selector: { app.kubernetes.io/part-of: kilo }
            # The port's name in the pod, so that this follows kilo.metrics.port.
            ports: [{ name: metrics, port: 1107, targetPort: metrics }]
        kilo-monitor:
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata: { name: kilo, namespace: kube-system }
          spec:
            selector:
              matchLabels: { metrics: kilo }
            endpoints: [{ port: metrics }]

    # For a cluster with nodeAgent.telemetry. The cluster agent starts these pods, some time after it has started.
    telemetry-metrics:
      objects:
        # Each node's collector forwards to the cluster's, for which the agent makes a Service without labels.
        collector-monitor:
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata: { name: otel-collector, namespace: mlsysops-framework }
          spec:
            selector:
              matchExpressions: [{ key: metrics, operator: DoesNotExist }]
            endpoints: [{ port: prom, honorLabels: true }]
        node-exporter-metrics:
          apiVersion: v1
          kind: Service
          metadata:
            name: node-exporter-metrics
            namespace: mlsysops-framework
            labels: { metrics: node-exporter }
          spec:
            clusterIP: None
            selector: { app: node-exporter }
            ports: [{ name: metrics, port: 9200 }]
        node-exporter-monitor:
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata: { name: node-exporter, namespace: mlsysops-framework }
          spec:
            selector:
              matchLabels: { metrics: node-exporter }
            endpoints: [{ port: metrics }]

    # For a cluster with nodeFeatureDiscovery.
    nfd-metrics:
      objects:
        nfd-metrics:
          apiVersion: v1
          kind: Service
          metadata:
            name: nfd-metrics
            namespace: node-feature-discovery
            labels: { metrics: nfd }
          spec:
            clusterIP: None
            selector: { app.kubernetes.io/part-of: node-feature-discovery }
            ports: [{ name: metrics, port: 8080, targetPort: http }]
        nfd-monitor:
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata: { name: nfd, namespace: node-feature-discovery }
          spec:
            selector:
              matchLabels: { metrics: nfd }
            endpoints: [{ port: metrics }]

    # For the hub of a fleet with Kueue in ocm mode. Prometheus's account must be allowed to get /metrics.
    kueue-addon-metrics:
      objects:
        kueue-addon-metrics:
          apiVersion: v1
          kind: Service
          metadata:
            name: kueue-addon-metrics
            namespace: open-cluster-management-addon
            labels: { metrics: kueue-addon }
          spec:
            clusterIP: None
            selector: { app: kueue-addon-controller }
            ports: [{ name: metrics, port: 8443 }]
        # The controller asks the API server who is scraping it.
        kueue-addon-checks-tokens:
          apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata: { name: kueue-addon-checks-tokens }
          roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator" }
          subjects:
            - { kind: ServiceAccount, name: kueue-addon-controller-sa, namespace: open-cluster-management-addon }
        kueue-addon-monitor:
          apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          metadata: { name: kueue-addon, namespace: open-cluster-management-addon }
          spec:
            selector:
              matchLabels: { metrics: kueue-addon }
            endpoints:
              - port: metrics
                scheme: https
                bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
                # It signs a new certificate for itself at each start.
                tlsConfig: { insecureSkipVerify: true }
