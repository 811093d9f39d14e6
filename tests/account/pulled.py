"""Building a long history, and comparing an archive with a clean pull of the same world."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from audit.home.query import Query
from audit.sources import account

HISTORY = "messages.GetHistory"
DAY = 86400
_TABLES = ("chats", "topics", "senders", "members", "messages", "watermarks", "spans WHERE low <= high")


def fill(chat, messages, days=20):
    """Post a bot's messages evenly over the last days, two to a second, in turn to each topic."""
    world, rooms = chat.world, list(chat.topics.values())
    bot = world.bot("Hermes")
    times = (world.now - days * DAY + number // 2 * 2 * days * DAY // messages for number in range(messages))
    return [rooms[number % len(rooms)].post(bot, f"Card {number}", at=at) for number, at in enumerate(times)]


def contents(workspace):
    with closing(sqlite3.connect(workspace.archive_path)) as db:
        return {table.split()[0]: set(db.execute(f"SELECT * FROM {table}")) for table in _TABLES}


def clean_pull(telegram, workspace, days=30):
    """The contents of a new home after one undisturbed pull."""
    fresh = replace(workspace, home=Path(mkdtemp(dir=workspace.home.parent)))
    telegram.log_in(fresh.home)
    telegram.page_size = 100
    with fresh.archive() as archive:
        account.pull(fresh, archive, Query(), telegram.world.now - days * DAY)
    return contents(fresh)
