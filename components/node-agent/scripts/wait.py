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
