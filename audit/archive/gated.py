"""The gate's decisions, each with its card and its reason."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.cards import Grade


class Gated(NamedTuple):
    ticket: int
    message_id: int
    at: int
    source: str
    text: str
    """Secrets are masked."""
    condition: str
    grade: Grade | None
    shadow: bool
    """It went out at once, whatever was decided."""
    reason: str = ""
    due_at: int | None = None
    """When it goes out. None if it was silenced."""
    owed: bool = False
    """It is held, and has not been released yet."""
    dismissed: bool = False


class GatedStore(Store):
    def next_message_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM messages").fetchone()[0])

    def add(self, entry: Gated) -> int:
        """Returns its ticket."""
        query = f"INSERT INTO gated VALUES (NULL{', ?' * (len(entry) - 1)}) RETURNING ticket"
        return int(self._db.execute(query, entry[1:]).fetchone()[0])

    def decide(self, ticket: int, reason: str, due_at: int | None, *, owed: bool | None = None) -> None:
        """A card that is silenced after all is no longer owed."""
        query = "UPDATE gated SET reason = ?2, due_at = ?3, owed = coalesce(?4, owed) AND ?3 NOTNULL WHERE ticket = ?1"
        self._db.execute(query, (ticket, reason, due_at, owed))

    def owed(self, now: int) -> list[Gated]:
        return self._select("owed AND due_at <= ?", now)

    def release(self, tickets: Iterable[int]) -> None:
        query = "UPDATE gated SET owed = 0 WHERE ticket IN (SELECT value FROM json_each(?))"
        self._db.execute(query, (json.dumps(list(tickets)),))

    def mark_dismissed(self, ticket: int, dismissed: bool) -> None:
        self._db.execute("UPDATE gated SET dismissed = ? WHERE ticket = ?", (dismissed, ticket))

    def between(self, since: int, until: int) -> list[Gated]:
        return self._select("at >= ? AND at < ?", since, until)

    def calls(self, since: int, until: int) -> list[tuple[str, list[int], str]]:
        """For each source: when it called, in order, and the last text that it sent."""
        query = """
            SELECT source, json_group_array(DISTINCT at),
                (SELECT text FROM gated WHERE source = called.source AND text != '' ORDER BY ticket DESC LIMIT 1)
            FROM gated AS called WHERE at >= ? AND at < ? GROUP BY source
        """
        rows = self._db.execute(query, (since, until))
        return [(source, sorted(json.loads(times)), text or "") for source, times, text in rows]

    def _select(self, where: str, *values: int) -> list[Gated]:
        rows = self._db.execute(f"SELECT * FROM gated WHERE {where} ORDER BY at, ticket", values)
        return [Gated._make((*row[:7], bool(row[7]), *row[8:10], *map(bool, row[10:]))) for row in rows]
