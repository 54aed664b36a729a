# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
    pod-security.kubernetes.io/enforce: restricted
  name: mlsysops-framework
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
    pod-security.kubernetes.io/enforce: baseline
  name: mlsysops
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysopsapps.mlsysops.eu
spec:
  group: mlsysops.eu
  names:
    kind: MLSysOpsApp
    plural: mlsysopsapps
    shortNames:
      - mlsapp
    singular: mlsysopsapp
  scope: Namespaced
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            components:
              items:
                properties:
                  node_placement:
                    properties:
                      continuum_layer:
                        items:
                          enum:
                            - cloud
                            - far_edge
                            - edge_infrastructure
                            - edge
                            - "*"
                          type: string
                        type: array
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  runtime_class_name:
                    enum:
                      - nvidia
                      - default
                      - kata-fc
                      - kata-dragon
                      - urunc
                      - crun
                      - lunatic
                      - nvidia-experimental
                      - spin
                      - wasmedge
                      - slight
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              type: array
          required:
            - components
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysopsclusters.mlsysops.eu
spec:
  group: mlsysops.eu
  names:
    kind: MLSysOpsCluster
    plural: mlsysopsclusters
    shortNames:
      - mlscluster
    singular: mlsysopscluster
  scope: Namespaced
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            cluster_id:
              type: string
            nodes:
              items:
                type: string
              type: array
          required:
            - cluster_id
            - nodes
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
    pulumi.com/waitFor: condition=Established
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysopsnodes.mlsysops.eu
spec:
  group: mlsysops.eu
  names:
    kind: MLSysOpsNode
    plural: mlsysopsnodes
    shortNames:
      - mlsnode
    singular: mlsysopsnode
  scope: Namespaced
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            cluster_id:
              type: string
            continuum_layer:
              enum:
                - cloud
                - far_edge
                - edge_infrastructure
                - edge
              type: string
          required:
            - continuum_layer
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
  namespace: mlsysops-framework
spec:
  egress:
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP
    - ports:
        - port: 5222
          protocol: TCP
      to:
        - podSelector:
            matchLabels:
              app: mlsysops-xmpp
    - ports:
        - port: 6379
          protocol: TCP
      to:
        - podSelector:
            matchLabels:
              app: mlsysops-redis
    - ports:
        - port: 443
          protocol: TCP
        - port: 6443
          protocol: TCP
        - port: 8443
          protocol: TCP
        - port: 16443
          protocol: TCP
  podSelector:
    matchLabels:
      app: cluster-agent
  policyTypes:
    - Ingress
    - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-node-agent
  namespace: mlsysops-framework
spec:
  egress:
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP
    - ports:
        - port: 5222
          protocol: TCP
      to:
        - podSelector:
            matchLabels:
              app: mlsysops-xmpp
    - ports:
        - port: 6379
          protocol: TCP
      to:
        - podSelector:
            matchLabels:
              app: mlsysops-redis
  podSelector:
    matchLabels:
      app: node-agent
  policyTypes:
    - Ingress
    - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-redis
  namespace: mlsysops-framework
spec:
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: node-agent
        - podSelector:
            matchLabels:
              app: cluster-agent
      ports:
        - port: 6379
          protocol: TCP
  podSelector:
    matchLabels:
      app: mlsysops-redis
  policyTypes:
    - Ingress
    - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
spec:
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: node-agent
        - podSelector:
            matchLabels:
              app: cluster-agent
      ports:
        - port: 5222
          protocol: TCP
  podSelector:
    matchLabels:
      app: mlsysops-xmpp
  policyTypes:
    - Ingress
    - Egress
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
stringData:
  cluster-password: placeholder~edge-west~xmpp~1~cluster
  node-password: placeholder~edge-west~xmpp~1~node
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-redis
  namespace: mlsysops-framework
stringData:
  auth.conf: |
    requirepass placeholder~edge-west~redis~1
  password: placeholder~edge-west~redis~1
---
apiVersion: v1
data:
  certificate.py: |
    """Writes a new key and a self-signed certificate into one file. Usage: certificate.py DOMAIN FILE

    SPADE refuses a server without TLS, but checks no certificate.
    """

    import sys
    from datetime import datetime, timedelta, timezone
    from pathlib import Path

    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    domain, file = sys.argv[1:]
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    # A common name holds 64 characters, which a Service's full name can exceed.
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, domain.split(".")[0])])
    now = datetime.now(timezone.utc)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=3650))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(domain)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    Path(file).write_bytes(private + certificate.public_bytes(Encoding.PEM))
  ejabberd.sh: |
    #!/bin/sh
    # Runs ejabberd with accounts that match the Secret, whatever the volume held before.
    #
    # When the passwords differ from those that the database was made with, it is made anew with every account in it, and
    # only then does the server listen. Otherwise an agent that still has the old password would register again, and lock
    # its successor out. The fingerprint is written last, so a start that is cut short is done again.
    set -eu

    files=$(dirname "$0")
    database=$DATA_FOLDER/accounts
    fingerprint=$(echo "$XMPP_DOMAIN $CLUSTER_NAME $CLUSTER_PASSWORD $NODE_PASSWORD" | sha256sum)

    # Names are DNS names and passwords are letters and digits, so nothing needs escaping.
    accounts() {
      echo "<server-data xmlns='urn:xmpp:pie:0'><host jid='$XMPP_DOMAIN'>"
      echo "<user name='$CLUSTER_NAME' password='$CLUSTER_PASSWORD'/>"
      while read -r node; do
        echo "<user name='$node' password='$NODE_PASSWORD'/>"
      done <"$files/nodes"
      echo "</host></server-data>"
    }

    if [ "$(cat "$database/fingerprint" 2>/dev/null)" != "$fingerprint" ]; then
      rm -f "$database/fingerprint"
      rm -rf "$database"
    fi
    # The image's ejabberdctl leaves a link in the last of these.
    mkdir -p "$database" "$HOME/logs" "$HOME/database"

    # The server and the first status query would otherwise race to make it.
    rm -f "$HOME/.erlang.cookie"
    (umask 077 && head -c 32 /dev/urandom | sha256sum | cut -c 1-64 >"$HOME/.erlang.cookie")

    cat "$files/ejabberd.yml" >"$EJABBERD_CONFIG_PATH"
    ejabberdctl --spool "$database" --logs "$HOME/logs" foreground &
    server=$!
    trap 'ejabberdctl stop; wait "$server"; exit 0' TERM

    until ejabberdctl status >/dev/null; do
      kill -0 "$server"
      sleep 1
    done

    if [ ! -e "$database/fingerprint" ]; then
      accounts >"$HOME/accounts.xml"
      ejabberdctl import_piefxis "$HOME/accounts.xml"
      rm "$HOME/accounts.xml"
      echo "$fingerprint" >"$database/fingerprint"
      echo "Made the accounts anew."
    fi

    cat "$files/listen.yml" >>"$EJABBERD_CONFIG_PATH"
    ejabberdctl reload_config
    echo "Ready for agents."
    wait "$server"
  ejabberd.yml: |
    hosts:
      - "mlsysops-xmpp.mlsysops-framework.svc.cluster.local"
    loglevel: "warning"
    certfiles:
      - "/run/xmpp/server.pem"
    acme:
      auto: false
    auth_password_format: "scram"
    acl:
      agents:
        user:
          - "edge-west"
          - "edge-2"
    access_rules:
      agents:
        allow: "agents"
    s2s_access: "none"
    registration_timeout: "infinity"
    modules:
      mod_disco: {}
      mod_ping:
        send_pings: true
        timeout_action: "kill"
      mod_register:
        access: "agents"
        access_remove: "none"
        ip_access: "all"
      mod_roster: {}
  listen.yml: |
    listen:
      - port: 5222
        ip: "0.0.0.0"
        module: "ejabberd_c2s"
        starttls_required: true
        access: "agents"
  nodes: |
    edge-2
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app: mlsysops-xmpp
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app: mlsysops-xmpp
  serviceName: mlsysops-xmpp
  template:
    metadata:
      annotations:
        checksum.flotilla/xmpp-config: 56c350119dc542b321f741ed46f46766
        checksum.flotilla/xmpp-secret: ce1e4431bb5196aa5e335d35b768418d
        generation.flotilla/xmpp: "1"
      labels:
        app: mlsysops-xmpp
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: mlsysops
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - sh
            - /opt/flotilla/ejabberd.sh
          env:
            - name: XMPP_DOMAIN
              value: mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - name: CLUSTER_NAME
              value: edge-west
            - name: CLUSTER_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: cluster-password
                  name: mlsysops-xmpp
            - name: NODE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: node-password
                  name: mlsysops-xmpp
            - name: DATA_FOLDER
              value: /opt/ejabberd/database
            - name: HOME
              value: /run/xmpp
            - name: EJABBERD_CONFIG_PATH
              value: /run/xmpp/ejabberd.yml
            - name: EJABBERDCTL_CONFIG_PATH
              value: /dev/null
            - name: ERLANG_NODE_ARG
              value: ejabberd@localhost
            - name: ERL_EPMD_ADDRESS
              value: 127.0.0.1
            - name: ERL_FLAGS
              value: -kernel inet_dist_use_interface {127,0,0,1} +S 2:2
          image: ghcr.io/processone/ejabberd:26.04
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 6
            tcpSocket:
              port: xmpp-client
            timeoutSeconds: 5
          name: ejabberd
          ports:
            - containerPort: 5222
              name: xmpp-client
          readinessProbe:
            tcpSocket:
              port: xmpp-client
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
                - NET_BIND_SERVICE
              drop:
                - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 100
            periodSeconds: 3
            tcpSocket:
              port: xmpp-client
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /opt/flotilla
              name: files
              readOnly: true
            - mountPath: /run/xmpp
              name: run
            - mountPath: /opt/ejabberd/database
              name: data
      enableServiceLinks: false
      initContainers:
        - command:
            - python3
            - /opt/flotilla/certificate.py
            - mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - /run/xmpp/server.pem
          image: harbor.nbfc.io/mlsysops/cluster-agent:latest
          imagePullPolicy: Always
          name: certificate
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /opt/flotilla
              name: files
              readOnly: true
            - mountPath: /run/xmpp
              name: run
      securityContext:
        fsGroup: 9000
        runAsGroup: 9000
        runAsNonRoot: true
        runAsUser: 9000
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - configMap:
            name: mlsysops-xmpp
          name: files
        - emptyDir:
            medium: Memory
          name: run
        - name: data
          persistentVolumeClaim:
            claimName: mlsysops-xmpp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app: mlsysops-redis
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-redis
  namespace: mlsysops-framework
spec:
  replicas: 1
  selector:
    matchLabels:
      app: mlsysops-redis
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        checksum.flotilla/redis-secret: 1a5d089972eb750ee5378ffc5b4d393f
        generation.flotilla/redis: "1"
      labels:
        app: mlsysops-redis
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: mlsysops
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - redis-server
            - /etc/redis/auth.conf
            - --save
            - ""
            - --appendonly
            - "no"
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  key: password
                  name: mlsysops-redis
          image: docker.io/library/redis:7.4.10
          imagePullPolicy: IfNotPresent
          livenessProbe:
            exec:
              command:
                - redis-cli
                - -e
                - ping
            failureThreshold: 6
            timeoutSeconds: 5
          name: redis
          ports:
            - containerPort: 6379
              name: redis
          readinessProbe:
            exec:
              command:
                - redis-cli
                - -e
                - ping
            timeoutSeconds: 5
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 25m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /etc/redis
              name: auth
              readOnly: true
      enableServiceLinks: false
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: auth
          secret:
            defaultMode: 288
            items:
              - key: auth.conf
                path: auth.conf
            secretName: mlsysops-redis
---
apiVersion: v1
data:
  probe.py: |
    """Passes while start.py keeps reporting that the agent is healthy."""

    import sys
    import time
    from pathlib import Path

    REPORT = Path("/tmp/flotilla-health")
    HEALTHY = "healthy"
    STALE_SECONDS = 60

    if __name__ == "__main__":
        if not REPORT.exists():
            sys.exit("The agent has not logged in.")
        if time.time() - REPORT.stat().st_mtime > STALE_SECONDS:
            sys.exit("The agent's event loop is stuck.")
        state = REPORT.read_text()
        sys.exit(0 if state == HEALTHY else state)
  start.py: |
    """Runs an MLSysOps agent, unchanged, in this process. Usage: start.py node|cluster MAIN.PY

    It adds what the agent lacks: a wait for its peers, a report of its health, a log without its passwords, and a
    restart when its own node's description changes.
    """

    import asyncio
    import os
    import runpy
    import sys
    import threading
    import time
    from contextlib import suppress

    from probe import HEALTHY, REPORT
    from wait import description_file, end_on_sigterm, wait

    REPORT_SECONDS = 2
    WATCH_SECONDS = 2


    class Redacted:
        """A stream that hides the passwords. The agent prints its whole configuration when it starts."""

        def __init__(self, stream):
            self.stream = stream
            passwords = filter(None, (os.environ["NODE_PASSWORD"], os.environ["REDIS_PASSWORD"]))
            # Python prints a field with escapes, and a longer form may hold a shorter one.
            self.secrets = sorted({form for each in passwords for form in (each, repr(each)[1:-1])}, key=len, reverse=True)

        def write(self, text):
            for secret in self.secrets:
                text = text.replace(secret, "[hidden]")
            return self.stream.write(text)

        def __getattr__(self, name):
            return getattr(self.stream, name)


    def state_of(agent, behaviours):
        if not agent.client.established or agent.client.suspended:
            return "The agent is cut off from the XMPP server."
        for behaviour in behaviours:
            # SPADE ends a behaviour for good at its first exception, such as a moment without Redis.
            if behaviour.is_killed() and isinstance(behaviour.exit_code, Exception):
                return f"The agent's {type(behaviour).__name__} has crashed."
        return HEALTHY if agent.is_subscribed else "The cluster agent has not answered."


    async def report(agent, behaviours):
        draft = REPORT.with_suffix(".new")
        while True:
            draft.write_text(state_of(agent, behaviours))
            draft.replace(REPORT)
            await asyncio.sleep(REPORT_SECONDS)


    def report_once_started():
        """The report runs in the agent's own event loop, so it stops when that does."""
        from spade.agent import Agent
        from spade.behaviour import OneShotBehaviour

        start = Agent.start

        async def start_and_report(agent, *args, **kwargs):
            await start(agent, *args, **kwargs)
            lasting = [each for each in agent.behaviours if not isinstance(each, OneShotBehaviour)]
            agent.health_report = asyncio.create_task(report(agent, lasting))

        Agent.start = start_and_report


    def end_once_changed(file):
        """The agent reads its description once. The kubelet renews the file, and starts a container that ended again."""
        first = file.read_bytes()

        def watch():
            while True:
                time.sleep(WATCH_SECONDS)
                # The file can be missing for a moment while the kubelet swaps its folder.
                with suppress(FileNotFoundError):
                    if file.read_bytes() != first:
                        print("This node's description has changed, so the agent starts again.", flush=True)
                        os._exit(0)

        threading.Thread(target=watch, daemon=True).start()


    def main(layer, program):
        end_on_sigterm()
        REPORT.unlink(missing_ok=True)
        # The init container has waited too, but does not run again when only this container restarts.
        wait(layer)
        if layer == "node":
            end_once_changed(description_file())
        sys.stdout, sys.stderr = Redacted(sys.stdout), Redacted(sys.stderr)
        report_once_started()
        sys.argv, sys.path[0] = [program], os.path.dirname(program)
        runpy.run_path(program, run_name="__main__")


    if __name__ == "__main__":
        main(*sys.argv[1:])
  wait.py: |
    """Waits until an agent can work. Usage: wait.py node|cluster

    An agent connects once and announces itself once. If a peer is missing at that moment, it stays up and does nothing.
    The cluster agent opens no port, so the only proof that it is there is its answer to a subscription.
    """

    import asyncio
    import logging
    import os
    import signal
    import subprocess
    import sys
    import time
    from pathlib import Path

    ATTEMPT_SECONDS = 60
    ANSWER_SECONDS = 10
    PAUSE_SECONDS = 3


    def fail(reason):
        print(reason, flush=True)
        # SPADE leaves connections and tasks behind that would hold up an orderly exit.
        os._exit(1)


    def ping_redis():
        import redis

        host, port = os.environ["REDIS_HOST"], int(os.environ["REDIS_PORT"])
        database, password = int(os.environ["REDIS_DB_NUMBER"]), os.environ["REDIS_PASSWORD"]
        try:
            redis.Redis(host, port, database, password, socket_timeout=5, socket_connect_timeout=5).ping()
        except redis.RedisError as error:
            fail(f"Waiting for Redis at {host}:{port}: {error}")


    async def greet(layer):
        from spade.agent import Agent, AuthenticationFailure
        from spade.behaviour import OneShotBehaviour
        from spade.message import Message
        from spade.template import Template

        domain, cluster = os.environ["EJABBERD_DOMAIN"], os.environ["CLUSTER_NAME"]
        account = f"{os.environ['NODE_NAME'] if layer == 'node' else cluster}@{domain}"
        agent = Agent(account, os.environ["NODE_PASSWORD"])
        try:
            await agent.start(auto_register=True)
        except AuthenticationFailure:
            fail(f"Waiting for {account} to be accepted: it has another password, or may not register.")
        except Exception as error:  # noqa: BLE001 - DNS, TCP, TLS and XMPP each have errors of their own.
            fail(f"Waiting for the XMPP server {domain}: {error!r}")

        class Subscribe(OneShotBehaviour):
            async def run(self):
                await self.send(Message(to=f"{cluster}@{domain}", body="{}", metadata={"performative": "subscribe"}))
                if not await self.receive(timeout=ANSWER_SECONDS):
                    fail(f"Waiting for the cluster agent {cluster}@{domain}: it does not answer.")

        if layer == "node":
            subscribe = Subscribe()
            agent.add_behaviour(subscribe, Template(metadata={"performative": "sub_ack"}))
            await subscribe.join()
        print(f"{account} can start.", flush=True)
        os._exit(0)


    def attempt(layer):
        logging.disable()
        ping_redis()
        asyncio.run(greet(layer))


    def description_file():
        return Path(os.environ["DESCRIPTION_PATH"], f"{os.environ['NODE_NAME']}.yaml")


    def wait(layer):
        """Each attempt is a process of its own, so that hours of waiting leak nothing."""
        node = os.environ["NODE_NAME"]
        if layer == "node" and not description_file().exists():
            sys.exit(f"{node} has no description. Give it one, or remove its label mlsysops.eu/continuumLayer.")
        while True:
            try:
                subprocess.run([sys.executable, __file__, layer, "--once"], timeout=ATTEMPT_SECONDS, check=True)
                return
            except subprocess.TimeoutExpired:
                print(f"Waiting: no answer from Redis or the XMPP server in {ATTEMPT_SECONDS} s.", flush=True)
            except subprocess.CalledProcessError:
                time.sleep(PAUSE_SECONDS)


    def end_on_sigterm():
        """A container's first process ignores the signal unless it has a handler."""
        signal.signal(signal.SIGTERM, lambda *_: os._exit(128 + signal.SIGTERM))


    if __name__ == "__main__":
        end_on_sigterm()
        (attempt if "--once" in sys.argv else wait)(sys.argv[1])
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-scripts
  namespace: mlsysops-framework
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-xmpp
  namespace: mlsysops-framework
spec:
  ports:
    - name: xmpp-client
      port: 5222
      targetPort: xmpp-client
  selector:
    app: mlsysops-xmpp
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-redis
  namespace: mlsysops-framework
spec:
  ports:
    - name: redis
      port: 6379
      targetPort: redis
  selector:
    app: mlsysops-redis
  type: ClusterIP
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resourceNames:
      - mlsysopsapps.mlsysops.eu
      - mlsysopsclusters.mlsysops.eu
      - mlsysopsnodes.mlsysops.eu
    resources:
      - customresourcedefinitions
    verbs:
      - get
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
  namespace: mlsysops-framework
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mlsysops-cluster-agent
subjects:
  - kind: ServiceAccount
    name: mlsysops-cluster-agent
    namespace: mlsysops-framework
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
  namespace: mlsysops
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - create
      - delete
  - apiGroups:
      - mlsysops.eu
    resources:
      - mlsysopsapps
      - mlsysopsclusters
      - mlsysopsnodes
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
  namespace: mlsysops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mlsysops-cluster-agent
subjects:
  - kind: ServiceAccount
    name: mlsysops-cluster-agent
    namespace: mlsysops-framework
---
apiVersion: v1
data:
  config.yaml: |
    behaviours:
      ManageSubscriptionBehaviour:
        enabled: true
      Subscribe:
        enabled: true
    continuum_layer: cluster
    default_telemetry_metrics: None
    mechanisms:
      - fluidity
    mechanisms_directory: /workdir/mechanisms
    node: edge-west
    node_exporter_enabled: false
    node_exporter_scrape_interval: 10s
    otel_deploy_enabled: false
    policy_directory: /etc/mlsysops/policies
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: cluster-agents-config
  namespace: mlsysops-framework
---
apiVersion: v1
data:
  edge-west.yaml: |
    MLSysOpsCluster:
      cluster_id: edge-west
      name: edge-west
      nodes:
        - edge-2
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: cluster-system-description
  namespace: mlsysops-framework
---
apiVersion: v1
data: {}
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: cluster-agents-policies
  namespace: mlsysops-framework
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app: cluster-agent
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-cluster-agent
  namespace: mlsysops-framework
spec:
  replicas: 1
  selector:
    matchLabels:
      app: cluster-agent
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        checksum.flotilla/cluster-config: 0b5a4472891f77444495f02da7bd495f
        checksum.flotilla/cluster-descriptions: 22a523895c9c6ce99b443f32f63821d8
        checksum.flotilla/cluster-policies: 44136fa355b3678a1146ad16f7e8649e
        checksum.flotilla/redis-secret: 1a5d089972eb750ee5378ffc5b4d393f
        checksum.flotilla/scripts: c35e3a5c2cbba94e0fdaf6e772540fd0
        checksum.flotilla/xmpp-secret: ce1e4431bb5196aa5e335d35b768418d
        generation.flotilla/redis: "1"
        generation.flotilla/xmpp: "1"
      labels:
        app: cluster-agent
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: mlsysops
    spec:
      containers:
        - command:
            - python3
            - /opt/flotilla/start.py
            - cluster
            - /workdir/main.py
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: CLUSTER_NAME
              value: edge-west
            - name: EJABBERD_DOMAIN
              value: mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - name: NODE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: cluster-password
                  name: mlsysops-xmpp
            - name: REDIS_HOST
              value: mlsysops-redis.mlsysops-framework.svc.cluster.local
            - name: REDIS_PORT
              value: "6379"
            - name: REDIS_DB_NUMBER
              value: "0"
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: mlsysops-redis
            - name: CONFIG_PATH
              value: /etc/mlsysops/config/config.yaml
            - name: DESCRIPTION_PATH
              value: /etc/mlsysops/descriptions
            - name: LOG_LEVEL
              value: INFO
            - name: MLS_AGENT_LOG_PATH
              value: /dev/null
            - name: MLS_OTEL_NODE_EXPORTER_FLAGS
              value: cpu,meminfo
            - name: HOME
              value: /tmp
            - name: PYTHONUNBUFFERED
              value: "1"
            - name: PYTHONPATH
              value: /workdir/fluidity
          image: harbor.nbfc.io/mlsysops/cluster-agent:latest
          imagePullPolicy: Always
          livenessProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            failureThreshold: 6
            timeoutSeconds: 5
          name: cluster-agent
          readinessProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            failureThreshold: 120
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /etc/mlsysops/config
              name: config
              readOnly: true
            - mountPath: /etc/mlsysops/descriptions
              name: descriptions
              readOnly: true
            - mountPath: /etc/mlsysops/policies
              name: policies
              readOnly: true
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /tmp
              name: work
          workingDir: /tmp
      enableServiceLinks: false
      hostAliases:
        - hostnames:
            - karmada.mlsysops.eu
          ip: 127.0.0.1
      initContainers:
        - command:
            - python3
            - /opt/flotilla/wait.py
            - cluster
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: CLUSTER_NAME
              value: edge-west
            - name: EJABBERD_DOMAIN
              value: mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - name: NODE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: cluster-password
                  name: mlsysops-xmpp
            - name: REDIS_HOST
              value: mlsysops-redis.mlsysops-framework.svc.cluster.local
            - name: REDIS_PORT
              value: "6379"
            - name: REDIS_DB_NUMBER
              value: "0"
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: mlsysops-redis
            - name: CONFIG_PATH
              value: /etc/mlsysops/config/config.yaml
            - name: DESCRIPTION_PATH
              value: /etc/mlsysops/descriptions
            - name: LOG_LEVEL
              value: INFO
            - name: MLS_AGENT_LOG_PATH
              value: /dev/null
            - name: MLS_OTEL_NODE_EXPORTER_FLAGS
              value: cpu,meminfo
            - name: HOME
              value: /tmp
            - name: PYTHONUNBUFFERED
              value: "1"
            - name: PYTHONPATH
              value: /workdir/fluidity
          image: harbor.nbfc.io/mlsysops/cluster-agent:latest
          imagePullPolicy: Always
          name: wait
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /etc/mlsysops/config
              name: config
              readOnly: true
            - mountPath: /etc/mlsysops/descriptions
              name: descriptions
              readOnly: true
            - mountPath: /etc/mlsysops/policies
              name: policies
              readOnly: true
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /tmp
              name: work
          workingDir: /tmp
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: mlsysops-cluster-agent
      volumes:
        - configMap:
            name: cluster-agents-config
          name: config
        - configMap:
            name: cluster-system-description
          name: descriptions
        - configMap:
            name: cluster-agents-policies
          name: policies
        - configMap:
            name: mlsysops-scripts
          name: scripts
        - emptyDir: {}
          name: work
---
apiVersion: v1
data:
  config.yaml: |
    behaviours:
      HBReceiverBehaviour:
        enabled: true
      Subscribe:
        enabled: true
    continuum_layer: node
    default_telemetry_metrics: None
    mechanisms:
      - fluidity_proxy
    mechanisms_directory: /workdir/mechanisms
    node_exporter_enabled: false
    node_exporter_scrape_interval: 10s
    otel_deploy_enabled: false
    policy_directory: /etc/mlsysops/policies
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: node-agents-config
  namespace: mlsysops-framework
---
apiVersion: v1
data:
  edge-2.yaml: |
    MLSysOpsNode:
      cluster_id: edge-west
      continuum_layer: edge
      environment:
        container_runtime:
          - containerd
        node_type: bare_metal
        os: ubuntu
      hardware:
        cpu:
          architecture: arm64
          cores: 4
        memory: 8
      name: edge-2
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: node-system-descriptions
  namespace: mlsysops-framework
---
apiVersion: v1
data: {}
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: node-agents-policies
  namespace: mlsysops-framework
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    flotilla/cluster: edge-west
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/edge-west/dev
  labels:
    app: node-agent
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: mlsysops
  name: mlsysops-node-agent
  namespace: mlsysops-framework
spec:
  selector:
    matchLabels:
      app: node-agent
  template:
    metadata:
      annotations:
        checksum.flotilla/described-nodes: 19830f4f1d5f27983faa6cdb5b26235b
        checksum.flotilla/node-config: 584a6f7a7d2728a477a1ea92e186a4c3
        checksum.flotilla/node-policies: 44136fa355b3678a1146ad16f7e8649e
        checksum.flotilla/redis-secret: 1a5d089972eb750ee5378ffc5b4d393f
        checksum.flotilla/scripts: c35e3a5c2cbba94e0fdaf6e772540fd0
        checksum.flotilla/xmpp-secret: ce1e4431bb5196aa5e335d35b768418d
        generation.flotilla/redis: "1"
        generation.flotilla/xmpp: "1"
      labels:
        app: node-agent
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/part-of: mlsysops
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - python3
            - /opt/flotilla/start.py
            - node
            - /workdir/main.py
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: CLUSTER_NAME
              value: edge-west
            - name: EJABBERD_DOMAIN
              value: mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - name: NODE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: node-password
                  name: mlsysops-xmpp
            - name: REDIS_HOST
              value: mlsysops-redis.mlsysops-framework.svc.cluster.local
            - name: REDIS_PORT
              value: "6379"
            - name: REDIS_DB_NUMBER
              value: "0"
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: mlsysops-redis
            - name: CONFIG_PATH
              value: /etc/mlsysops/config/config.yaml
            - name: DESCRIPTION_PATH
              value: /etc/mlsysops/descriptions
            - name: LOG_LEVEL
              value: INFO
            - name: MLS_AGENT_LOG_PATH
              value: /dev/null
            - name: MLS_OTEL_NODE_EXPORTER_FLAGS
              value: cpu,meminfo
            - name: HOME
              value: /tmp
            - name: PYTHONUNBUFFERED
              value: "1"
          image: harbor.nbfc.io/mlsysops/node-agent:latest
          imagePullPolicy: Always
          livenessProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            failureThreshold: 6
            timeoutSeconds: 5
          name: node-agent
          readinessProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            timeoutSeconds: 5
          resources:
            limits:
              cpu: 500m
              memory: 256Mi
            requests:
              cpu: 250m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            exec:
              command:
                - python3
                - -IS
                - /opt/flotilla/probe.py
            failureThreshold: 120
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /etc/mlsysops/config
              name: config
              readOnly: true
            - mountPath: /etc/mlsysops/descriptions
              name: descriptions
              readOnly: true
            - mountPath: /etc/mlsysops/policies
              name: policies
              readOnly: true
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /tmp
              name: work
          workingDir: /tmp
      enableServiceLinks: false
      hostAliases:
        - hostnames:
            - karmada.mlsysops.eu
          ip: 127.0.0.1
      initContainers:
        - command:
            - python3
            - /opt/flotilla/wait.py
            - node
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: CLUSTER_NAME
              value: edge-west
            - name: EJABBERD_DOMAIN
              value: mlsysops-xmpp.mlsysops-framework.svc.cluster.local
            - name: NODE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: node-password
                  name: mlsysops-xmpp
            - name: REDIS_HOST
              value: mlsysops-redis.mlsysops-framework.svc.cluster.local
            - name: REDIS_PORT
              value: "6379"
            - name: REDIS_DB_NUMBER
              value: "0"
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: mlsysops-redis
            - name: CONFIG_PATH
              value: /etc/mlsysops/config/config.yaml
            - name: DESCRIPTION_PATH
              value: /etc/mlsysops/descriptions
            - name: LOG_LEVEL
              value: INFO
            - name: MLS_AGENT_LOG_PATH
              value: /dev/null
            - name: MLS_OTEL_NODE_EXPORTER_FLAGS
              value: cpu,meminfo
            - name: HOME
              value: /tmp
            - name: PYTHONUNBUFFERED
              value: "1"
          image: harbor.nbfc.io/mlsysops/node-agent:latest
          imagePullPolicy: Always
          name: wait
          resources:
            limits:
              cpu: 500m
              memory: 256Mi
            requests:
              cpu: 250m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /etc/mlsysops/config
              name: config
              readOnly: true
            - mountPath: /etc/mlsysops/descriptions
              name: descriptions
              readOnly: true
            - mountPath: /etc/mlsysops/policies
              name: policies
              readOnly: true
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /tmp
              name: work
          workingDir: /tmp
      nodeSelector:
        mlsysops.eu/continuumLayer: node
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - configMap:
            name: node-agents-config
          name: config
        - configMap:
            name: node-system-descriptions
          name: descriptions
        - configMap:
            name: node-agents-policies
          name: policies
        - configMap:
            name: mlsysops-scripts
          name: scripts
        - emptyDir: {}
          name: work
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
