# The fleet whose requirements the reference page prints. It turns on the options that bring requirements.
config:
  flotilla:kueue:
    flavors: { cpu: {} }
    queues:
      batch: { namespaces: [team], flavors: [cpu] }
  flotilla:clusters:
    hub:
      role: hub
      context: hub
      kilo:
        metrics: { podMonitor: {} }
      novaScheduler:
        namespace: openstack
        release: "2025.1"
        database:
          host: mariadb
          apiName: nova_api
          name: nova
          cell0Name: nova_cell0
          account: { adminSecret: mariadb-admin }
        messaging:
          hosts: [rabbitmq]
          vhost: nova
          account: { adminSecret: rabbitmq-admin }
        placement:
          authUrl: http://keystone:5000/v3
          account: { existingSecret: nova-placement }
    spoke:
      context: spoke
      nodes:
        node-1:
          description:
            continuum_layer: edge
            environment: { node_type: bare_metal, os: ubuntu, container_runtime: [containerd] }
            hardware:
              cpu: { architecture: arm64, cores: 4 }
              memory: 8
      nodeFeatureDiscovery: { createNamespace: false, createCrds: false }
      devicePlugin: { gfd: {} }
      kueue:
        quotas:
          batch:
            cpu: { cpu: 4 }
