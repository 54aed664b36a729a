"""Stands in for an MLSysOps agent, faults included: it prints its password, connects once, and never exits."""

import asyncio
import os

import redis
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.message import Message
from spade.template import Template

env = os.environ
cluster = f"{env['CLUSTER_NAME']}@{env['EJABBERD_DOMAIN']}"
is_cluster = os.path.exists(f"{env['DESCRIPTION_PATH']}/{env['CLUSTER_NAME']}.yaml")


class Subscribe(CyclicBehaviour):
    async def run(self):
        await self.send(Message(to=cluster, body="{}", metadata={"performative": "subscribe"}))
        if await self.receive(timeout=2):
            self.agent.is_subscribed = True
            self.kill()


class Answer(CyclicBehaviour):
    async def run(self):
        if message := await self.receive(timeout=10):
            sender = str(message.sender.bare())
            store = redis.Redis(env["REDIS_HOST"], int(env["REDIS_PORT"]), password=env["REDIS_PASSWORD"])
            store.hset("cluster_agents", sender, "now")
            await self.send(Message(to=sender, body="ok", metadata={"performative": "sub_ack"}))


async def main():
    print({"n_pass": env["NODE_PASSWORD"]})
    agent = Agent(cluster if is_cluster else f"{env['NODE_NAME']}@{env['EJABBERD_DOMAIN']}", env["NODE_PASSWORD"])
    agent.is_subscribed = False
    agent.add_behaviour(Subscribe(), Template(metadata={"performative": "sub_ack"}))
    if is_cluster:
        agent.add_behaviour(Answer(), Template(metadata={"performative": "subscribe"}))
    await agent.start(auto_register=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
