# Written by flotilla render, which overwrites or removes this file. Secrets hold placeholders.
---
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler
  namespace: openstack
---
apiVersion: v1
data:
  nova.conf: |
    # The accounts are in nova.conf.d.
    # Databases: nova_api and nova on mariadb.openstack.svc:3306
    # Virtual host: nova on rabbitmq.openstack.svc:5672

    [oslo_concurrency]
    lock_path = /tmp

    [oslo_messaging_rabbit]
    amqp_durable_queues = true
    rabbit_transient_quorum_queue = true
    use_queue_manager = true

    [placement]
    auth_type = password
    auth_url = http://keystone-api.openstack.svc:5000/v3
    project_domain_name = Default
    project_name = service
    user_domain_name = Default

    [scheduler]
    max_attempts = 5
    workers = 1
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-config
  namespace: openstack
---
apiVersion: v1
data:
  accounts.py: |
    """What the account Jobs share. Each backend's script supplies a class with `create`, `users` and `drop`.

    create  makes the account and gives it its rights. It may run any number of times.
    retire  drops this installation's earlier accounts, and never anybody else's.
    """

    import argparse
    import re
    import sys
    import time
    from pathlib import Path
    from typing import NamedTuple

    LOGINS = Path("/etc/flotilla")
    GENERATED_NAME = re.compile(r"nova_sched_(?P<owner>[0-9a-f]{8})_(?P<generation>\d+)_[0-9a-f]{4}")
    TIMEOUT_SECONDS = 30


    class Refused(Exception):
        """Says what the user must mend."""


    class Login(NamedTuple):
        username: str
        password: str


    def read_login(name):
        # A Secret made with --from-file usually ends in a line break that is no part of the value.
        return Login(*((LOGINS / name / key).read_text(encoding="utf-8-sig").rstrip("\n") for key in Login._fields))


    def outdated(current, users, keep_previous):
        own = GENERATED_NAME.fullmatch(current)
        matches = (GENERATED_NAME.fullmatch(user) for user in users if user != current)
        others = {match[0]: int(match["generation"]) for match in matches if match and match["owner"] == own["owner"]}
        if not keep_previous:
            return sorted(others)
        previous = max((generation for generation in others.values() if generation < int(own["generation"])), default=0)
        return sorted(user for user, generation in others.items() if generation < previous)


    def retire(backend, account, args):
        users = backend.users()
        if account.username not in users:
            raise Refused(f"{account.username} does not exist, so the accounts before it stay.")
        # Chosen before the pause, so that an account which a later rotation makes meanwhile is safe.
        old = outdated(account.username, users, args.keep == "previous")
        if old:
            print(f"Giving the old pods {args.after} s to finish.", flush=True)
            time.sleep(args.after)
        for user in old:
            backend.drop(user)
            print(f"Dropped {user}.")


    def parser(description):
        flags = argparse.ArgumentParser(description=description, allow_abbrev=False)
        flags.add_argument("action", choices=["create", "retire"])
        flags.add_argument("--keep", choices=["previous", "none"], default="previous")
        flags.add_argument("--after", type=int, default=0, help="seconds to wait before dropping an account")
        for tls_file in ("--ca", "--cert", "--key"):
            flags.add_argument(tls_file)
        return flags


    def run(backend_class, args):
        admin, account = read_login("admin"), read_login("account")
        try:
            backend = backend_class(args, admin)
            if args.action == "create":
                backend.create(account)
                print(f"{account.username} is ready.")
            else:
                retire(backend, account, args)
        except Exception as error:
            message = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
            # A server may quote the request that it refuses.
            sys.exit(message.replace(account.password, "***").replace(admin.password, "***"))
  database_account.py: |
    """Creates or retires the scheduler's account in MariaDB or MySQL."""

    import accounts
    import pymysql


    class Database:
        def __init__(self, args, admin):
            self.args = args
            self.admin = admin

        def execute(self, statement, *values):
            """Connects each time, since a proxy may close a connection that idles through the retirement's pause."""
            tls = {part: getattr(self.args, part) for part in ("ca", "cert", "key") if getattr(self.args, part)}
            connection = pymysql.connect(
                host=self.args.host,
                port=self.args.port,
                user=self.admin.username,
                # PyMySQL would encode text as Latin-1.
                password=self.admin.password.encode(),
                ssl=tls or None,
                read_timeout=accounts.TIMEOUT_SECONDS,
            )
            with connection, connection.cursor() as cursor:
                cursor.execute(statement, values)
                return [row[0] for row in cursor.fetchall()]

        def create(self, account):
            # A grant on a mistyped name would succeed.
            missing = set(self.args.database) - set(self.execute("SHOW DATABASES"))
            if missing:
                raise accounts.Refused(f"The server has no database {', '.join(sorted(missing))}. Check the names.")
            self.execute("CREATE USER IF NOT EXISTS %s@'%%' IDENTIFIED BY %s", *account)
            self.execute("ALTER USER %s@'%%' IDENTIFIED BY %s", *account)
            for name in self.args.database:
                # In a grant, an underscore matches any character.
                exact = name.replace("_", r"\_")
                self.execute(f"GRANT SELECT, INSERT, UPDATE, DELETE ON `{exact}`.* TO %s@'%%'", account.username)

        def users(self):
            return self.execute("SELECT User FROM mysql.user WHERE Host = '%%'")

        def drop(self, user):
            self.execute("DROP USER IF EXISTS %s@'%%'", user)


    if __name__ == "__main__":
        flags = accounts.parser(__doc__)
        flags.add_argument("--host", required=True)
        flags.add_argument("--port", type=int, required=True)
        flags.add_argument("--database", action="append", required=True)
        accounts.run(Database, flags.parse_args())
  health.py: |
    """The checks that the probes and the wait share.

    Libraries put URLs, passwords included, into their messages, and a probe's output goes into the pod's events. So
    nothing here prints a library's message: only our own words, an exception's class and a status code.
    """

    import logging
    import os
    import socket
    import uuid
    import warnings

    import oslo_messaging as messaging
    from amqp.exceptions import PreconditionFailed
    from keystoneauth1 import exceptions, loading
    from oslo_config import cfg


    class Unhealthy(Exception):
        """Its message is safe to print."""


    class Silent(Unhealthy):
        """The broker took a ping, and the scheduler did not answer it."""


    class OtherQueueOptions(Unhealthy):
        def __init__(self, what="an exchange or a queue", options="the queue options"):
            super().__init__(
                f"{what} exists with other properties (406): "
                f"in conf.oslo_messaging_rabbit, set {options} as the rest of the cloud does"
            )


    def is_mismatch(error):
        """oslo.messaging reports RabbitMQ's 406 as it does a dead broker, and keeps the original only as the context."""
        return error is not None and (isinstance(error, PreconditionFailed) or is_mismatch(error.__context__))


    def describe(error):
        if isinstance(error, Unhealthy):
            return str(error)
        return str(OtherQueueOptions()) if is_mismatch(error) else f"failed with {type(error).__name__}"


    def silence_libraries():
        logging.disable()
        warnings.simplefilter("ignore")


    def keep_apart(name):
        """With use_queue_manager, a process numbers its queues in a file of its name, under a lock. Ours share neither."""
        os.environ["OS_OSLO_MESSAGING_RABBIT__HOSTNAME"] = socket.gethostname()
        os.environ["OS_OSLO_MESSAGING_RABBIT__PROCESSNAME"] = name
        # Beside that file, because nova's own lock_path may use variables that only nova defines.
        os.environ["OS_OSLO_CONCURRENCY__LOCK_PATH"] = "/dev/shm"
        # The library looks up the leader of the process group, which crun leaves outside the container.
        if os.getpgrp() == 0:
            os.setpgid(0, 0)


    def light_config(flags):
        """Reads nova's files without importing nova, which would cost every probe seconds."""
        # oslo.messaging registers some of its options on the global object alone.
        conf = cfg.CONF
        conf.register_opt(cfg.StrOpt("host", default=socket.gethostname()))
        # Other paths are often written as $state_path/...
        conf.register_opt(cfg.StrOpt("state_path"))
        loading.register_auth_conf_options(conf, "placement")
        loading.register_session_conf_options(conf, "placement")
        loading.register_adapter_conf_options(conf, "placement")
        conf(flags, project="nova")
        conf.set_default("service_type", "placement", group="placement")
        conf.set_default("valid_interfaces", ["internal", "public"], group="placement")
        return conf


    def rpc_transport(conf):
        messaging.set_transport_defaults(control_exchange="nova")
        return messaging.get_rpc_transport(conf)


    def rpc_client(transport, timeout, **target):
        # RPCClient's own constructor is deprecated from oslo.messaging 14.1, which added the function.
        make_client = getattr(messaging, "get_rpc_client", messaging.RPCClient)
        # Each retry goes to the next broker, and any one of them will do.
        brokers = len(messaging.TransportURL.parse(transport.conf).hosts)
        return make_client(transport, messaging.Target(**target), timeout=timeout, retry=brokers)


    def ping(conf, timeout):
        """Calls this pod's scheduler. While the broker is down or refuses the login, this may never return."""
        target = {"topic": "scheduler", "server": conf.host, "namespace": "baseapi", "version": "1.1"}
        client = rpc_client(rpc_transport(conf), timeout, **target)
        nonce = uuid.uuid4().hex
        try:
            reply = client.call({}, "ping", arg=nonce)
        except messaging.MessagingTimeout:
            raise Silent(f"no answer in {timeout:.0f} s") from None
        if reply != {"service": "scheduler", "arg": nonce}:
            raise Unhealthy("the answer is not this ping's")


    def read_placement(conf, timeout):
        """A scheduler that Placement refuses still answers pings, and finds no host for anything."""
        auth = loading.load_auth_from_conf_options(conf, "placement")
        session = loading.load_session_from_conf_options(conf, "placement", auth=auth, timeout=timeout)
        placement = loading.load_adapter_from_conf_options(conf, "placement", session=session, auth=auth)
        try:
            # Few providers have a random name, so the answer is short in any cloud.
            placement.get(f"/resource_providers?name={uuid.uuid4()}", microversion="1.36", raise_exc=True)
        except exceptions.Unauthorized:
            raise Unhealthy("the login was refused (401): check the account's name, password, domain and project") from None
        except exceptions.Forbidden:
            raise Unhealthy("the account may not read (403): check its roles") from None
        except exceptions.HttpError as error:
            raise Unhealthy(f"the server answered {error.http_status}") from None
        except exceptions.EndpointNotFound:
            raise Unhealthy("Keystone's catalog has no endpoint for it in this region") from None
        except (exceptions.ConnectionError, exceptions.DiscoveryFailure):
            raise Unhealthy("it or Keystone cannot be reached, or its certificate is not trusted") from None
  messaging_account.py: |
    """Creates or retires the scheduler's account in RabbitMQ, through its management API."""

    from urllib.parse import quote

    import accounts
    import requests


    class Broker:
        def __init__(self, args, admin):
            self.args = args
            # Requests would encode text as Latin-1.
            self.auth = (admin.username.encode(), admin.password.encode())

        def request(self, method, *path, body=None):
            """Asks the first server that answers, since a cluster shares its users. A 404 is the caller's to judge."""
            route = "/".join(quote(part, safe="") for part in path)
            for url in self.args.url:
                try:
                    response = requests.request(
                        method,
                        f"{url.rstrip('/')}/api/{route}",
                        json=body,
                        auth=self.auth,
                        verify=self.args.ca or True,
                        cert=self.args.cert and (self.args.cert, self.args.key),
                        timeout=accounts.TIMEOUT_SECONDS,
                    )
                except (requests.ConnectionError, requests.Timeout) as error:
                    print(f"{url} did not answer: {error}", flush=True)
                    continue
                if response.status_code == 401:
                    raise accounts.Refused("RabbitMQ refused the login in adminSecret, or it lacks the tag administrator.")
                if response.status_code != 404 or method == "PUT":
                    response.raise_for_status()
                return response
            raise accounts.Refused("No management API answered. Enable rabbitmq_management, or set managementUrl.")

        def create(self, account):
            if not self.request("GET", "vhosts", self.args.vhost).ok:
                raise accounts.Refused(f"RabbitMQ has no virtual host {self.args.vhost}. Name the one that nova uses.")
            self.request("PUT", "users", account.username, body={"password": account.password, "tags": ""})
            rights = {"configure": ".*", "write": ".*", "read": ".*"}
            self.request("PUT", "permissions", self.args.vhost, account.username, body=rights)

        def users(self):
            return [user["name"] for user in self.request("GET", "users").json()]

        def drop(self, user):
            self.request("DELETE", "users", user)


    if __name__ == "__main__":
        flags = accounts.parser(__doc__)
        flags.add_argument("--url", action="append", required=True)
        flags.add_argument("--vhost", required=True)
        accounts.run(Broker, flags.parse_args())
  placement_account.py: |
    """Creates or retires the account in Keystone with which the scheduler reads Placement."""

    import accounts
    from keystoneauth1 import exceptions
    from keystoneauth1.identity import v3
    from keystoneauth1.session import Session

    # Nobody is there to change this password when a policy for people asks for it.
    SERVICE_OPTIONS = {
        "ignore_change_password_upon_first_use": True,
        "ignore_password_expiry": True,
        "ignore_lockout_failure_attempts": True,
    }


    class Keystone:
        def __init__(self, args, admin):
            self.args = args
            self.url = args.auth_url.rstrip("/").removesuffix("/v3") + "/v3"
            self.admin = self.session(admin, args.admin_domain, args.admin_project, args.admin_domain)
            self.domain = self.id_of("domain", args.user_domain)

        def session(self, login, user_domain, project, project_domain):
            auth = v3.Password(
                self.url,
                username=login.username,
                password=login.password,
                user_domain_name=user_domain,
                project_name=project,
                project_domain_name=project_domain,
            )
            cert = self.args.cert and (self.args.cert, self.args.key)
            return Session(auth=auth, verify=self.args.ca or True, cert=cert, timeout=accounts.TIMEOUT_SECONDS)

        def find(self, kind, **query):
            return self.admin.get(f"{self.url}/{kind}s", params=query).json()[f"{kind}s"]

        def id_of(self, kind, name, **query):
            found = self.find(kind, name=name, **query)
            if not found:
                raise accounts.Refused(f"Keystone has no {kind} {name}. Create it, or name another under placement.")
            return found[0]["id"]

        def accepts(self, account):
            try:
                self.session(account, self.args.user_domain, self.args.project, self.args.project_domain).get_token()
            except exceptions.Unauthorized:
                return False
            return True

        def create(self, account):
            project = self.id_of("project", self.args.project, domain_id=self.id_of("domain", self.args.project_domain))
            roles = [self.id_of("role", role) for role in self.args.role]
            if not self.find("user", name=account.username, domain_id=self.domain):
                user = {
                    "name": account.username,
                    "password": account.password,
                    "domain_id": self.domain,
                    "description": "A nova-scheduler deployed by Flotilla",
                    "options": SERVICE_OPTIONS,
                }
                self.admin.post(f"{self.url}/users", json={"user": user})
            user_id = self.id_of("user", account.username, domain_id=self.domain)
            for role in roles:
                self.admin.put(f"{self.url}/projects/{project}/users/{user_id}/roles/{role}")
            # Setting a password, even the same one, revokes the tokens of the running pods.
            if not self.accepts(account):
                self.admin.patch(f"{self.url}/users/{user_id}", json={"user": {"password": account.password}})

        def users(self):
            return [user["name"] for user in self.find("user", domain_id=self.domain, name__startswith="nova_sched_")]

        def drop(self, user):
            for found in self.find("user", name=user, domain_id=self.domain):
                self.admin.delete(f"{self.url}/users/{found['id']}")


    if __name__ == "__main__":
        flags = accounts.parser(__doc__)
        for flag in ("auth-url", "admin-project", "admin-domain", "user-domain", "project", "project-domain"):
            flags.add_argument(f"--{flag}", required=True)
        flags.add_argument("--role", action="append", required=True)
        accounts.run(Keystone, flags.parse_args())
  probe.py: |
    """The scheduler's health probes. Flags other than ours name nova's configuration.

    startup    passes once the scheduler answers a ping.
    readiness  passes if it answers a ping and Placement answers its account.
    liveness   fails only if the broker takes a ping and the scheduler stays silent: no restart mends anything else.
    """

    import argparse
    import os
    import signal
    import time


    class Probe:
        def __init__(self, kind, deadline):
            self.kind = kind
            self.ends = time.monotonic() + deadline
            self.step = "start-up"
            signal.signal(signal.SIGALRM, lambda *_: self.fail("no connection in time: it is down or refuses the login"))
            signal.alarm(deadline)

        def seconds_left(self):
            return self.ends - time.monotonic()

        def end(self, message, status):
            print(message, flush=True)
            # The messaging library's threads would keep the process alive.
            os._exit(status)

        def fail(self, reason):
            self.end(f"{self.step}: {reason}", 0 if self.kind == "liveness" else 1)

        def run(self, config_flags):
            # Imported once the alarm is set, because on a busy node loading takes much of the time.
            import health

            health.silence_libraries()
            health.keep_apart(f"probe-{self.kind}")
            try:
                self.step = "configuration"
                conf = health.light_config(config_flags)
                if self.kind == "readiness":
                    self.step = "Placement"
                    health.read_placement(conf, self.seconds_left() / 2)
                self.step = "RabbitMQ"
                health.ping(conf, self.seconds_left() / 2)
            except health.Silent as error:
                self.end(f"scheduler: {error}", 1)
            except Exception as error:
                self.fail(health.describe(error))
            self.end("ok", 0)


    def main():
        parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
        parser.add_argument("kind", choices=["startup", "readiness", "liveness"])
        parser.add_argument("--deadline", type=int, required=True)
        args, config_flags = parser.parse_known_args()
        Probe(args.kind, args.deadline).run(config_flags)


    if __name__ == "__main__":
        main()
  wait.py: |
    """Waits until all that the scheduler needs answers its own accounts. The flags name nova's configuration.

    After a minute it gives up and says what is missing. The kubelet then starts it again, with any Secret that has been
    mended meanwhile.
    """

    import contextlib
    import os
    import sys
    import threading
    import time

    import health
    import nova.conf
    import sqlalchemy
    from amqp.exceptions import NotFound, PreconditionFailed
    from nova.objects.cell_mapping import CellMapping

    CONF = nova.conf.CONF
    PATIENCE_SECONDS = 60
    RETRY_SECONDS = 3
    TIMEOUT_SECONDS = 15
    FANOUT = "scheduler_fanout"
    QUEUE_OPTIONS = "rabbit_quorum_queue, its limits and amqp_durable_queues"

    # MySQL's error numbers.
    REFUSALS = {
        1044: "the account has no rights on it",
        1045: "the login was refused",
        1142: "the account lacks a right",
        # MariaDB's answer to some of the names that it does not know.
        1698: "the login was refused",
    }
    FAULTS = {
        **REFUSALS,
        1049: "it does not exist",
        1146: "it has no schema: run nova-manage api_db sync and db sync",
        2003: "its server cannot be reached, or its certificate is not trusted",
    }


    class DatabaseFault(health.Unhealthy):
        def __init__(self, name, number):
            super().__init__(f"{name}: {FAULTS.get(number, f'error {number}')}")
            self.is_refusal = number in REFUSALS


    def query(name, url, options, statement):
        if not url:
            raise health.Unhealthy(f"{name}: no connection is configured")
        if options.connection_parameters:
            url += ("&" if "?" in url else "?") + options.connection_parameters
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.pool.NullPool)
        try:
            with engine.connect() as connection:
                return connection.execute(sqlalchemy.text(statement)).fetchall()
        except sqlalchemy.exc.DBAPIError as error:
            number = next((part for part in error.orig.args if isinstance(part, int)), None)
            raise DatabaseFault(name, number) from None


    def check_databases():
        api, main = CONF.api_database, CONF.database
        cells = query("the API database", api.connection, api, "SELECT uuid, database_connection FROM cell_mappings")
        query("the main database", main.connection, main, "SELECT id FROM services LIMIT 1")
        # The scheduler reads the cells once, so one that started too early would never find a host.
        if all(uuid == CellMapping.CELL0_UUID for uuid, _ in cells):
            raise health.Unhealthy("there is no cell: run nova-manage cell_v2 create_cell")
        for uuid, template in cells:
            try:
                query(f"cell {uuid}", CellMapping.format_db_url(template), main, "SELECT id FROM services LIMIT 1")
            except DatabaseFault as fault:
                # One dead cell must not stop scheduling to the others, but an account that it refuses must stop a rollout.
                if fault.is_refusal:
                    raise
                print(f"going on without {fault}", flush=True)


    @contextlib.contextmanager
    def declaring(what, options):
        try:
            yield
        except NotFound:
            # The scheduler will be the first to declare it, so there is nothing to differ from.
            pass
        except Exception as error:
            if health.is_mismatch(error):
                raise health.OtherQueueOptions(what, options) from None
            raise


    def check_queues(transport):
        """Declares again what exists, as the scheduler will. That changes nothing, and RabbitMQ refuses it if it differs.

        The driver has no public way to declare a queue and not consume from it. Its own way is used all the same, because
        the arguments that it sends, and the differences that it puts up with, vary with its version.
        """
        with transport._driver._get_connection("listen") as connection:
            for queue in ("scheduler", f"scheduler.{CONF.host}"):
                with declaring(f"the queue {queue}", QUEUE_OPTIONS):
                    connection.channel.queue_declare(queue, passive=True)
                    connection.declare_topic_consumer(CONF.control_exchange, queue)
            for consumer in connection._consumers:
                try:
                    consumer.queue.declare()
                except PreconditionFailed:
                    # The driver has passed over this refusal, and the scheduler will use the queue as it is.
                    difference = health.OtherQueueOptions(f"the queue {consumer.queue_name}", QUEUE_OPTIONS)
                    print(f"going on although {difference}", flush=True)
            with declaring(f"the exchange {FANOUT}", "rabbit_transient_quorum_queue"):
                connection.channel.exchange_declare(FANOUT, "fanout", passive=True)
                durable = getattr(connection, "rabbit_transient_quorum_queue", False)
                connection.channel.exchange_declare(FANOUT, "fanout", durable=durable, auto_delete=True)


    def check_broker():
        transport = health.rpc_transport(CONF)
        client = health.rpc_client(transport, TIMEOUT_SECONDS, topic="flotilla-wait")
        try:
            # No queue is bound to this topic, so the broker checks the login and the rights, and then drops the message.
            client.cast({}, "ping")
        except Exception as error:
            if health.is_mismatch(error):
                raise health.OtherQueueOptions("nova's exchange", "amqp_durable_queues and amqp_auto_delete") from None
            name = type(error).__name__
            raise health.Unhealthy(f"it cannot be reached, or refuses the login or the virtual host ({name})") from None
        check_queues(transport)


    class Wait(threading.Thread):
        """Repeats a check until it passes. A thread, because some libraries retry for ever by themselves."""

        def __init__(self, name, check):
            super().__init__(name=name, daemon=True)
            self.check = check
            self.fault = "it cannot be reached, or refuses the login"

        def run(self):
            while True:
                try:
                    self.check()
                except Exception as error:
                    self.fault = health.describe(error)
                    print(f"waiting for {self.name}: {self.fault}", flush=True)
                    time.sleep(RETRY_SECONDS)
                else:
                    print(f"{self.name}: ok", flush=True)
                    return


    def main():
        health.silence_libraries()
        health.keep_apart("wait")
        try:
            CONF(sys.argv[1:], project="nova")
        except Exception as error:
            sys.exit(f"configuration: {health.describe(error)}")
        waits = [
            Wait("databases", check_databases),
            Wait("RabbitMQ", check_broker),
            Wait("Placement", lambda: health.read_placement(CONF, TIMEOUT_SECONDS)),
        ]
        ends = time.monotonic() + PATIENCE_SECONDS
        for wait in waits:
            wait.start()
        for wait in waits:
            wait.join(max(0, ends - time.monotonic()))
        missing = [wait for wait in waits if wait.is_alive()]
        for wait in missing:
            print(f"gave up on {wait.name}: {wait.fault}", flush=True)
        # The messaging library's threads would keep the process alive.
        os._exit(1 if missing else 0)


    if __name__ == "__main__":
        main()
kind: ConfigMap
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-scripts
  namespace: openstack
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-database-1
  namespace: openstack
stringData:
  nova_database.conf: |
    [api_database]
    connection = "mysql+pymysql://placeholder~hub~novaDatabase~1~user:placeholder~hub~novaDatabase~1@mariadb.openstack.svc:3306/nova_api"

    [database]
    connection = "mysql+pymysql://placeholder~hub~novaDatabase~1~user:placeholder~hub~novaDatabase~1@mariadb.openstack.svc:3306/nova"
  password: placeholder~hub~novaDatabase~1
  username: placeholder~hub~novaDatabase~1~user
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-messaging-1
  namespace: openstack
stringData:
  nova_messaging.conf: |
    [DEFAULT]
    transport_url = "rabbit://placeholder~hub~novaMessaging~1~user:placeholder~hub~novaMessaging~1@rabbitmq.openstack.svc:5672/nova"
  password: placeholder~hub~novaMessaging~1
  username: placeholder~hub~novaMessaging~1~user
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/replaceUnready: "true"
  labels:
    app.kubernetes.io/component: database-account
    app.kubernetes.io/instance: nova-scheduler
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: nova
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-create-database-1
  namespace: openstack
spec:
  backoffLimit: 4
  template:
    metadata:
      annotations:
        checksum.flotilla/database-account: e238ecde9a82ddbc3053032bf7fbf90d
        generation.flotilla/novaDatabase: "1"
      labels:
        app.kubernetes.io/component: database-account
        app.kubernetes.io/instance: nova-scheduler
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: nova
        app.kubernetes.io/part-of: nova-scheduler
    spec:
      automountServiceAccountToken: false
      containers:
        - args:
            - create
            - --host=mariadb.openstack.svc
            - --port=3306
            - --database=nova_api
            - --database=nova
            - --database=nova_cell0
          command:
            - python3
            - /opt/flotilla/database_account.py
          env:
            - name: PYTHONUTF8
              value: "1"
          image: quay.io/airshipit/nova:2025.1-ubuntu_noble
          imagePullPolicy: IfNotPresent
          name: create
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /tmp
              name: tmp
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /etc/flotilla/admin
              name: admin
              readOnly: true
            - mountPath: /etc/flotilla/account
              name: account
              readOnly: true
      enableServiceLinks: false
      nodeSelector:
        openstack-control-plane: enabled
      restartPolicy: Never
      securityContext:
        fsGroup: 42424
        runAsGroup: 42424
        runAsNonRoot: true
        runAsUser: 42424
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nova-scheduler
      volumes:
        - emptyDir: {}
          name: tmp
        - configMap:
            name: nova-scheduler-scripts
          name: scripts
        - name: admin
          secret:
            defaultMode: 288
            items:
              - key: username
                path: username
              - key: password
                path: password
            secretName: mariadb-admin
        - name: account
          secret:
            defaultMode: 288
            items:
              - key: username
                path: username
              - key: password
                path: password
            secretName: nova-scheduler-database-1
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
    pulumi.com/replaceUnready: "true"
  labels:
    app.kubernetes.io/component: messaging-account
    app.kubernetes.io/instance: nova-scheduler
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: nova
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler-create-messaging-1
  namespace: openstack
spec:
  backoffLimit: 4
  template:
    metadata:
      annotations:
        checksum.flotilla/messaging-account: 4ebf55dd10f3ea5083e8be4a3f6e5bfd
        generation.flotilla/novaMessaging: "1"
      labels:
        app.kubernetes.io/component: messaging-account
        app.kubernetes.io/instance: nova-scheduler
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: nova
        app.kubernetes.io/part-of: nova-scheduler
    spec:
      automountServiceAccountToken: false
      containers:
        - args:
            - create
            - --url=http://rabbitmq.openstack.svc:15672
            - --vhost=nova
          command:
            - python3
            - /opt/flotilla/messaging_account.py
          env:
            - name: PYTHONUTF8
              value: "1"
          image: quay.io/airshipit/nova:2025.1-ubuntu_noble
          imagePullPolicy: IfNotPresent
          name: create
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /tmp
              name: tmp
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /etc/flotilla/admin
              name: admin
              readOnly: true
            - mountPath: /etc/flotilla/account
              name: account
              readOnly: true
      enableServiceLinks: false
      nodeSelector:
        openstack-control-plane: enabled
      restartPolicy: Never
      securityContext:
        fsGroup: 42424
        runAsGroup: 42424
        runAsNonRoot: true
        runAsUser: 42424
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nova-scheduler
      volumes:
        - emptyDir: {}
          name: tmp
        - configMap:
            name: nova-scheduler-scripts
          name: scripts
        - name: admin
          secret:
            defaultMode: 288
            items:
              - key: username
                path: username
              - key: password
                path: password
            secretName: rabbitmq-admin
        - name: account
          secret:
            defaultMode: 288
            items:
              - key: username
                path: username
              - key: password
                path: password
            secretName: nova-scheduler-messaging-1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/instance: nova-scheduler
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/name: nova
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler
  namespace: openstack
spec:
  replicas: 2
  revisionHistoryLimit: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: scheduler
      app.kubernetes.io/instance: nova-scheduler
      app.kubernetes.io/name: nova
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        checksum.flotilla/config: 8020c29dae887fca2b548b057dc4dc5a
        checksum.flotilla/database-account: e238ecde9a82ddbc3053032bf7fbf90d
        checksum.flotilla/messaging-account: 4ebf55dd10f3ea5083e8be4a3f6e5bfd
        checksum.flotilla/scripts: 7b86b223fe7919dff1ca627536dd272d
        generation.flotilla/novaDatabase: "1"
        generation.flotilla/novaMessaging: "1"
      labels:
        app.kubernetes.io/component: scheduler
        app.kubernetes.io/instance: nova-scheduler
        app.kubernetes.io/managed-by: flotilla
        app.kubernetes.io/name: nova
        app.kubernetes.io/part-of: nova-scheduler
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: scheduler
                    app.kubernetes.io/instance: nova-scheduler
                    app.kubernetes.io/name: nova
                matchLabelKeys:
                  - pod-template-hash
                topologyKey: kubernetes.io/hostname
              weight: 10
      automountServiceAccountToken: false
      containers:
        - args:
            - --config-file
            - /etc/nova/nova.conf
            - --config-dir
            - /etc/nova/nova.conf.d
          command:
            - nova-scheduler
          env:
            - name: PYTHONUTF8
              value: "1"
            - name: PYTHONPYCACHEPREFIX
              value: /tmp/pycache
          image: quay.io/airshipit/nova:2025.1-ubuntu_noble
          imagePullPolicy: IfNotPresent
          livenessProbe:
            exec:
              command:
                - python3
                - /opt/flotilla/probe.py
                - liveness
                - --deadline=27
                - --config-file
                - /etc/nova/nova.conf
                - --config-dir
                - /etc/nova/nova.conf.d
            failureThreshold: 3
            periodSeconds: 60
            timeoutSeconds: 30
          name: nova-scheduler
          readinessProbe:
            exec:
              command:
                - python3
                - /opt/flotilla/probe.py
                - readiness
                - --deadline=27
                - --config-file
                - /etc/nova/nova.conf
                - --config-dir
                - /etc/nova/nova.conf.d
            failureThreshold: 3
            periodSeconds: 30
            timeoutSeconds: 30
          resources:
            requests:
              cpu: 100m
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
                - /opt/flotilla/probe.py
                - startup
                - --deadline=27
                - --config-file
                - /etc/nova/nova.conf
                - --config-dir
                - /etc/nova/nova.conf.d
            failureThreshold: 30
            periodSeconds: 10
            timeoutSeconds: 30
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /tmp
              name: tmp
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /etc/nova/nova.conf
              name: config
              readOnly: true
              subPath: nova.conf
            - mountPath: /etc/nova/nova.conf.d/50-database.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-database.conf
            - mountPath: /etc/nova/nova.conf.d/50-messaging.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-messaging.conf
            - mountPath: /etc/nova/nova.conf.d/50-placement.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-placement.conf
      enableServiceLinks: false
      initContainers:
        - args:
            - --config-file
            - /etc/nova/nova.conf
            - --config-dir
            - /etc/nova/nova.conf.d
          command:
            - python3
            - /opt/flotilla/wait.py
          env:
            - name: PYTHONUTF8
              value: "1"
            - name: PYTHONPYCACHEPREFIX
              value: /tmp/pycache
          image: quay.io/airshipit/nova:2025.1-ubuntu_noble
          imagePullPolicy: IfNotPresent
          name: wait
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /tmp
              name: tmp
            - mountPath: /opt/flotilla
              name: scripts
              readOnly: true
            - mountPath: /etc/nova/nova.conf
              name: config
              readOnly: true
              subPath: nova.conf
            - mountPath: /etc/nova/nova.conf.d/50-database.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-database.conf
            - mountPath: /etc/nova/nova.conf.d/50-messaging.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-messaging.conf
            - mountPath: /etc/nova/nova.conf.d/50-placement.conf
              name: config
              readOnly: true
              subPath: nova.conf.d/50-placement.conf
      nodeSelector:
        openstack-control-plane: enabled
      securityContext:
        fsGroup: 42424
        runAsGroup: 42424
        runAsNonRoot: true
        runAsUser: 42424
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nova-scheduler
      terminationGracePeriodSeconds: 180
      volumes:
        - emptyDir: {}
          name: tmp
        - configMap:
            name: nova-scheduler-scripts
          name: scripts
        - name: config
          projected:
            defaultMode: 288
            sources:
              - configMap:
                  items:
                    - key: nova.conf
                      path: nova.conf
                  name: nova-scheduler-config
              - secret:
                  items:
                    - key: nova_database.conf
                      path: nova.conf.d/50-database.conf
                  name: nova-scheduler-database-1
              - secret:
                  items:
                    - key: nova_messaging.conf
                      path: nova.conf.d/50-messaging.conf
                  name: nova-scheduler-messaging-1
              - secret:
                  items:
                    - key: nova_placement.conf
                      path: nova.conf.d/50-placement.conf
                  name: nova-placement
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    flotilla/cluster: hub
    flotilla/stack: dev
    pulumi.com/patchFieldManager: flotilla/hub/dev
  labels:
    app.kubernetes.io/managed-by: flotilla
    app.kubernetes.io/part-of: nova-scheduler
  name: nova-scheduler
  namespace: openstack
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: scheduler
      app.kubernetes.io/instance: nova-scheduler
      app.kubernetes.io/name: nova
  unhealthyPodEvictionPolicy: AlwaysAllow
