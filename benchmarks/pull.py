"""A pull beside the usual recipe, `iter_messages` for each topic with Telethon's defaults, on the loopback server.

Run it from the checkout: python -m benchmarks.pull
"""

import asyncio
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from telethon import TelegramClient

from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.sources import account
from tests.telegram import Server
from tests.telegram.signing_in import API_HASH, API_ID

FORUMS = ((9, 2_000), (250, 2_500), (30, 10_000))
"""Topics and messages."""


def fill(world, topics, messages):
    """As in a real fleet, a few rooms hold most messages: the k-th loudest gets a share of 1/k."""
    bot, forum = world.bot("Hermes"), world.forum("Fleet")
    rooms = [forum.general, *(forum.topic(f"Room {number}") for number in range(1, topics))]
    weights = [1 / rank for rank in range(1, topics + 1)]
    for number, room in enumerate(random.Random(0).choices(rooms, weights, k=messages)):
        room.post(bot, f"Job {number % 200} finished in {number % 97} s")
    return forum


def pull(workspace, forum):
    with workspace.archive() as archive:
        account.pull(workspace, archive, Query(), 0)
        return sum(1 for _ in archive.messages.between(forum.id, 0, 2**31))


def recipe(workspace, forum):
    """It is given the topic ids for free, and stores nothing."""

    async def read():
        client = TelegramClient(str(workspace.session_path), API_ID, API_HASH)
        await client.connect()
        try:
            await client.get_dialogs()
            return sum([len([it async for it in client.iter_messages(forum.id, reply_to=id)]) for id in forum.topics])
        finally:
            await client.disconnect()

    return asyncio.run(read())


def measure(server, method, workspace, forum):
    server.log.clear()
    started = time.perf_counter()
    read = method(workspace, forum)
    seconds = time.perf_counter() - started
    missed = f" (missed {len(forum.messages) - read:,})" if read != len(forum.messages) else ""
    return f"{len(server.log)} in {seconds:.1f} s{missed}"


def main():
    print("| Topics | Messages | Pull, first | Pull, repeated | Recipe, first | Recipe, repeated |")
    print("|---|---|---|---|---|---|")
    for topics, messages in FORUMS:
        with Server() as server, TemporaryDirectory() as home:
            forum, workspace = fill(server.world, topics, messages), Workspace(Path(home))
            server.log_in(workspace.home)
            cells = [measure(server, method, workspace, forum) for method in (pull, pull, recipe, recipe)]
        print(f"| {topics} | {messages:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
