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
