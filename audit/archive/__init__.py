"""The SQLite archive of one account. No other package knows SQL."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from audit.archive.cards import CardStore
from audit.archive.chats import ChatStore
from audit.archive.conditions import ConditionStore
from audit.archive.corrections import CorrectionStore
from audit.archive.database import connect, rulings_copy
from audit.archive.forget import Erased, erase
from audit.archive.forks import ForkStore
from audit.archive.gated import GatedStore
from audit.archive.messages import MessageStore
from audit.archive.readings import ReadingStore
from audit.archive.rulings import RulingStore
from audit.archive.search import CardSearch
from audit.archive.senders import SenderStore
from audit.archive.spans import SpanStore
from audit.archive.specimens import SpecimenStore
from audit.archive.state import StateStore
from audit.archive.store import digest
from audit.archive.talk import TalkStore
from audit.archive.unexported import UnexportedStore
from audit.archive.watermarks import WatermarkStore

_SUMMARIES = (
    """SELECT count(*), count(class), total(id), total(length(text)), total(edited_at), total(owner_reacted * id),
        count(reactions), total(deleted) FROM messages""",
    "SELECT count(*), total(reading_id), total(wording_id) FROM cards",
    "SELECT count(*) FROM readings",
    "SELECT condition FROM wordings",
    "SELECT count(*), max(id) FROM rulings",
    "SELECT id, problem FROM chats",
)


class Archive:
    """One store for each table, or for tables that change together."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db = db
        self.path = path
        self.state = StateStore(db)
        self.chats = ChatStore(db)
        self.senders = SenderStore(db)
        self.messages = MessageStore(db)
        self.watermarks = WatermarkStore(db)
        self.spans = SpanStore(db)
        self.unexported = UnexportedStore(db)
        self.talk = TalkStore(db)
        self.cards = CardStore(db)
        self.readings = ReadingStore(db)
        self.search = CardSearch(db)
        self.forks = ForkStore(db)
        self.specimens = SpecimenStore(db)
        self.corrections = CorrectionStore(db)
        self.conditions = ConditionStore(db)
        self.rulings = RulingStore(db)
        self.gated = GatedStore(db)

    def commit(self) -> None:
        """Keep the work so far, whatever happens to the rest of the run."""
        self._db.commit()

    def fingerprint(self) -> str:
        """It changes with whatever a verdict rests on, and not with a pull that brings nothing new."""
        return digest(repr([self._db.execute(query).fetchall() for query in _SUMMARIES])).hex()

    def erase(self, chat_ids: Collection[int] | None, before: int | None) -> Erased:
        """Erase some chats or all, wholly or only what was sent before a time. It cannot be undone."""
        return erase(self._db, rulings_copy(self.path), chat_ids, before)


@contextmanager
def open_archive(path: Path, busy_seconds: float = 5) -> Iterator[Archive]:
    with connect(path, busy_seconds) as db:
        yield Archive(db, path)
