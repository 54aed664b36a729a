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
