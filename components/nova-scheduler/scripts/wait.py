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
