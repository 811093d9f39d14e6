"""The SQLite archive of one account. No other package knows SQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from audit.archive.cards import CardStore
from audit.archive.chats import ChatStore
from audit.archive.database import connect
from audit.archive.messages import MessageStore
from audit.archive.senders import SenderStore
from audit.archive.state import StateStore
from audit.archive.watermarks import WatermarkStore


class Archive:
    """The stores that every run needs. A store with one user is built there, from `archive.db`."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.db = db
        self.path = path
        self.state = StateStore(db)
        self.chats = ChatStore(db)
        self.senders = SenderStore(db)
        self.messages = MessageStore(db)
        self.watermarks = WatermarkStore(db)
        self.cards = CardStore(db)

    def commit(self) -> None:
        """Keep the work so far, whatever happens to the rest of the run."""
        self.db.commit()


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with connect(path) as db:
        yield Archive(db, path)
