"""The checks that the probes and the wait share.

Libraries put URLs, passwords included, into their messages, and a probe's output goes into the pod's events. So
nothing here prints a library's message: only our own words, an exception's class and a status code.
"""

import logging
import socket
import uuid
import warnings

import oslo_messaging as messaging
from keystoneauth1 import exceptions, loading
from oslo_config import cfg


class Unhealthy(Exception):
    """Its message is safe to print."""


class Silent(Unhealthy):
    """The broker took a ping, and the scheduler did not answer it."""


def describe(error):
    return str(error) if isinstance(error, Unhealthy) else f"failed with {type(error).__name__}"


def silence_libraries():
    logging.disable()
    warnings.simplefilter("ignore")


def light_config(flags):
    """Reads nova's files without importing nova, which would cost every probe seconds."""
    # oslo.messaging registers some of its options on the global object alone.
    conf = cfg.CONF
    conf.register_opt(cfg.StrOpt("host", default=socket.gethostname()))
    loading.register_auth_conf_options(conf, "placement")
    loading.register_session_conf_options(conf, "placement")
    loading.register_adapter_conf_options(conf, "placement")
    conf(flags, project="nova")
    conf.set_default("service_type", "placement", group="placement")
    conf.set_default("valid_interfaces", ["internal", "public"], group="placement")
    return conf


def rpc_client(conf, timeout, **target):
    messaging.set_transport_defaults(control_exchange="nova")
    transport = messaging.get_rpc_transport(conf)
    # RPCClient's own constructor is deprecated from oslo.messaging 14.1, which added the function.
    make_client = getattr(messaging, "get_rpc_client", messaging.RPCClient)
    # Each retry goes to the next broker, and any one of them will do.
    brokers = len(messaging.TransportURL.parse(conf).hosts)
    return make_client(transport, messaging.Target(**target), timeout=timeout, retry=brokers)


def ping(conf, timeout):
    """Calls this pod's scheduler. While the broker is down or refuses the login, this may never return."""
    client = rpc_client(conf, timeout, topic="scheduler", server=conf.host, namespace="baseapi", version="1.1")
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
