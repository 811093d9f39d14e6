"""What grouping compares: each wording's readings and first card, and how it looked when it was placed."""

import struct
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from audit.archive.conditions import HAS_CARDS
from audit.archive.readings import READING_COLUMNS, stored_reading
from audit.archive.store import Store
from audit.model.cards import Claim, Reading
from audit.model.history import RoomKey


class Debut(NamedTuple):
    """A wording's first card."""

    room: RoomKey
    at: int
    claimed: Claim
    figures: str
    line: int
    """The one that decided its grade."""


class Remembered(NamedTuple):
    """A wording that was grouped by comparison."""

    wording_id: int
    condition: str
    strand: str
    tone: tuple[float, float, float]
    repeats: bool
    vector: Sequence[float]
    """Empty if it was not embedded."""


class SpecimenStore(Store):
    def readings(self, wording_id: int) -> list[tuple[Reading, int]]:
        """The readings of a wording's cards, each with its number of cards."""
        query = f"""
            SELECT {READING_COLUMNS}, count(*)
            FROM cards JOIN readings ON readings.id = reading_id WHERE wording_id = ? GROUP BY reading_id
        """
        return [(stored_reading(*columns), cards) for *columns, cards in self._db.execute(query, (wording_id,))]

    def debut(self, wording_id: int) -> Debut:
        query = """
            SELECT chat_id, topic_id, at, claimed, figures, coalesce(line, 0)
            FROM cards LEFT JOIN readings ON readings.id = reading_id WHERE wording_id = ? ORDER BY at LIMIT 1
        """
        chat_id, topic_id, *rest = self._db.execute(query, (wording_id,)).fetchone()
        return Debut(RoomKey(chat_id, topic_id), *rest)

    def remember(self, wording_id: int, strand: str, tone: tuple[float, float, float], vector: Iterable[float]) -> None:
        self._db.execute(
            "REPLACE INTO specimens SELECT NULL, id, source_id, ?, ?, ?, ?, ? FROM wordings WHERE id = ?",
            (strand, *tone, _pack(vector), wording_id),
        )

    def discard(self, wording_id: int) -> None:
        self._db.execute("DELETE FROM specimens WHERE wording_id = ?", (wording_id,))

    def set_vector(self, wording_id: int, vector: Iterable[float]) -> None:
        self._db.execute("UPDATE specimens SET vector = ? WHERE wording_id = ?", (_pack(vector), wording_id))

    def vector(self, wording_id: int) -> Sequence[float]:
        """Empty for a wording that was never compared."""
        return _unpack(self._value("SELECT vector FROM specimens WHERE wording_id = ?", wording_id))

    def clear_vectors(self) -> None:
        self._db.execute("UPDATE specimens SET vector = NULL")

    def remembered(self, source_id: int, most: int) -> list[Remembered]:
        """The wordings of a source that were compared last, in the order of grouping."""
        rows = self._db.execute(
            f"""
            SELECT wording_id, condition, strand, fault, normal, recovery, vector,
                EXISTS (SELECT 1 FROM cards WHERE cards.wording_id = wordings.id LIMIT 1 OFFSET 1)
            FROM specimens JOIN wordings ON wordings.id = wording_id
            WHERE specimens.source_id = ? AND condition IS NOT NULL AND NOT stale AND {HAS_CARDS}
            ORDER BY specimens.id DESC LIMIT ?
            """,
            (source_id, most),
        ).fetchall()
        return [
            Remembered(id, condition, strand, (fault, normal, recovery), bool(repeats), _unpack(vector))
            for id, condition, strand, fault, normal, recovery, vector, repeats in reversed(rows)
        ]

    def filed_reports(self, condition: str, most: int) -> list[int]:
        """The latest healthy wordings that came into a condition without being compared."""
        query = f"""
            SELECT id FROM wordings WHERE condition = ? AND side = 'report' AND NOT stale AND {HAS_CARDS}
            AND NOT EXISTS (SELECT * FROM specimens WHERE wording_id = wordings.id) ORDER BY id DESC LIMIT ?
        """
        return [id for (id,) in self._db.execute(query, (condition, most))]


def _pack(vector: Iterable[float]) -> bytes | None:
    """As half-precision floats."""
    values = list(vector)
    return struct.pack(f"<{len(values)}e", *values) if values else None


def _unpack(packed: bytes | None) -> Sequence[float]:
    """Without numpy, which a run with nothing new must not load."""
    return array("f", struct.unpack(f"<{len(packed) // 2}e", packed) if packed else ())
