"""Logs in with SPADE, and prints "in" or "refused" for each attempt.

Usage: login.py [USER PASSWORD login|register|subscribe]...
"""

import asyncio
import logging
import os
import sys

from spade.agent import Agent, AuthenticationFailure
from spade.message import Message

DOMAIN = os.environ["EJABBERD_DOMAIN"]


async def main(words):
    for user, password, how in zip(words[::3], words[1::3], words[2::3], strict=True):
        agent = Agent(f"{user}@{DOMAIN}", password)
        try:
            await agent.start(auto_register=how == "register")
            print("in")
        except AuthenticationFailure:
            print("refused")
        if how == "subscribe":
            request = Message(f"{os.environ['CLUSTER_NAME']}@{DOMAIN}", body="{}", metadata={"performative": how})
            await agent.client.send(request.prepare())
            await agent.stop()
    os._exit(0)


logging.disable()
asyncio.run(main(sys.argv[1:]))
