"""What the local models made of each input, and which of those readings stands for each card."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from audit.archive.store import Store, digest
from audit.model.cards import Reading, Status

READING_COLUMNS = "grade, confidence, plausible, line, trait, danger, judge"


class Readable(NamedTuple):
    """As much of a card as it takes to have it read."""

    id: int
    at: int
    wording_id: int
    body: str
    status: Status | None


class ReadingStore(Store):
    def find(self, key: str) -> int | None:
        """The id of the reading that was stored under a key."""
        return self._value("SELECT id FROM readings WHERE digest = ?", digest(key))

    def find_all(self, keys: Iterable[str]) -> dict[str, int]:
        """For up to some thousand keys at once."""
        by_digest = {digest(key): key for key in keys}
        query = f"SELECT digest, id FROM readings WHERE digest IN ({', '.join('?' * len(by_digest))})"
        return {by_digest[found]: id for found, id in self._db.execute(query, list(by_digest))}

    def get(self, id: int) -> Reading:
        return stored_reading(
            *self._db.execute(f"SELECT {READING_COLUMNS} FROM readings WHERE id = ?", (id,)).fetchone()
        )

    def add(self, key: str, reading: Reading) -> int:
        (reading_id,) = self._db.execute(
            f"INSERT INTO readings (digest, {READING_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (digest(key), *reading_to_store(reading)),
        ).fetchone()
        return int(reading_id)

    def all(self) -> dict[int, Reading]:
        rows = self._db.execute(f"SELECT id, {READING_COLUMNS} FROM readings")
        return {id: stored_reading(*columns) for id, *columns in rows}

    def give(self, reading_by_card: Iterable[tuple[int, int]]) -> None:
        self._db.executemany("UPDATE cards SET reading_id = ?2 WHERE id = ?1", reading_by_card)

    def withdraw(self, judge: str) -> None:
        """Take a judge's readings from their cards. They stay stored."""
        query = "UPDATE cards SET reading_id = NULL WHERE reading_id IN (SELECT id FROM readings WHERE judge = ?)"
        self._db.execute(query, (judge,))

    def discard(self, judge: str) -> None:
        self.withdraw(judge)
        self._db.execute("DELETE FROM readings WHERE judge = ?", (judge,))

    def unread(self, since: int, until: int) -> list[Readable]:
        """The cards of a period that have no reading, newest first."""
        return [card for card, _ in self._cards("reading_id IS NULL", since, until)]

    def read_as(self, reading_ids: Iterable[int], since: int, until: int) -> list[tuple[Readable, int]]:
        """The cards of a period that have one of some readings, newest first, each with its reading's id."""
        return self._cards(f"reading_id IN ({', '.join(map(str, reading_ids))})", since, until)

    def _cards(self, where: str, since: int, until: int) -> list[tuple[Readable, int]]:
        rows = self._db.execute(
            f"""
            SELECT cards.id, at, wording_id, coalesce(body, text), status, reading_id
            FROM cards JOIN wordings ON wordings.id = wording_id
            WHERE {where} AND at >= ? AND at < ? ORDER BY at DESC, cards.id DESC
            """,
            (since, until),
        )
        return [(Readable(*card), reading_id) for *card, reading_id in rows]


def reading_to_store(reading: Reading) -> tuple[object, ...]:
    """The values of READING_COLUMNS."""
    plausible = " ".join(sorted(reading.plausible))
    return reading.grade, reading.confidence, plausible, reading.line, reading.trait, reading.danger, reading.judge


def stored_reading(*columns: Any) -> Reading:
    """From the values of READING_COLUMNS."""
    grade, confidence, plausible, *rest = columns
    return Reading(grade, confidence, frozenset(plausible.split()), *rest)
