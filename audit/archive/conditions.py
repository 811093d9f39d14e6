"""Which condition each wording belongs to, and the owner's merges and splits."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from audit.archive.readings import READING_COLUMNS, stored_reading
from audit.archive.store import Store
from audit.model.cards import Reading
from audit.model.history import RoomKey


class Remembered(NamedTuple):
    """A wording that was grouped by comparison."""

    wording_id: int
    condition: str
    strand: str
    tone: tuple[float, float, float]
    repeats: bool
    vector: bytes | None


class Split(NamedTuple):
    parent: str
    words: str
    condition: str


class ConditionStore(Store):
    def waiting(self) -> list[int]:
        """The wordings that have a graded card and no condition, in the order of their first cards."""
        query = """
            SELECT id, (SELECT min(at) FROM cards WHERE wording_id = wordings.id AND reading_id IS NOT NULL) AS first
            FROM wordings WHERE condition IS NULL AND first IS NOT NULL ORDER BY first, id
        """
        return [id for id, _ in self._db.execute(query)]

    def readings(self, wording_id: int) -> list[tuple[Reading, int]]:
        """The readings of a wording's cards, each with its number of cards."""
        query = f"""
            SELECT {READING_COLUMNS}, count(*)
            FROM cards JOIN readings ON readings.id = reading_id WHERE wording_id = ? GROUP BY reading_id
        """
        return [(stored_reading(*columns), cards) for *columns, cards in self._db.execute(query, (wording_id,))]

    def is_loud(self, wording_id: int) -> bool:
        """Whether a wording's first card claimed any urgency."""
        query = "SELECT claimed != 'routine' FROM cards WHERE wording_id = ? ORDER BY at LIMIT 1"
        return any(loud for (loud,) in self._db.execute(query, (wording_id,)))

    def assign(self, wording_id: int, condition: str, why: str) -> None:
        self._db.execute("UPDATE wordings SET condition = ?, why = ? WHERE id = ?", (condition, why, wording_id))

    def of_subject(self, source_id: int, subject: str) -> str | None:
        query = "SELECT condition FROM subjects WHERE source_id = ? AND subject = ?"
        row = self._db.execute(query, (source_id, subject)).fetchone()
        return str(row[0]) if row else None

    def add_subject(self, source_id: int, subject: str, condition: str) -> None:
        self._db.execute("INSERT INTO subjects VALUES (?, ?, ?)", (source_id, subject, condition))

    def remember(self, wording_id: int, strand: str, tone: tuple[float, float, float], vector: bytes | None) -> None:
        self._db.execute(
            "REPLACE INTO specimens SELECT NULL, id, source_id, ?, ?, ?, ?, ? FROM wordings WHERE id = ?",
            (strand, *tone, vector, wording_id),
        )

    def set_vector(self, wording_id: int, vector: bytes) -> None:
        self._db.execute("UPDATE specimens SET vector = ? WHERE wording_id = ?", (vector, wording_id))

    def clear_vectors(self) -> None:
        self._db.execute("UPDATE specimens SET vector = NULL")

    def remembered(self, source_id: int, most: int) -> list[Remembered]:
        """The wordings of a source that were grouped last, in the order of grouping."""
        rows = self._db.execute(
            """
            SELECT wording_id, condition, strand, fault, normal, recovery, vector,
                EXISTS (SELECT 1 FROM cards WHERE cards.wording_id = wordings.id LIMIT 1 OFFSET 1)
            FROM specimens JOIN wordings ON wordings.id = wording_id
            WHERE specimens.source_id = ? AND condition IS NOT NULL ORDER BY specimens.id DESC LIMIT ?
            """,
            (source_id, most),
        ).fetchall()
        return [
            Remembered(id, condition, strand, (fault, normal, recovery), bool(repeats), vector)
            for id, condition, strand, fault, normal, recovery, vector, repeats in reversed(rows)
        ]

    def starting_with(self, prefix: str) -> set[str]:
        """The conditions whose id, or an alias of theirs, starts with this."""
        query = """
            SELECT condition FROM wordings WHERE condition BETWEEN ?1 AND ?1 || 'z'
            UNION SELECT condition FROM aliases WHERE alias BETWEEN ?1 AND ?1 || 'z'
        """
        return {condition for (condition,) in self._db.execute(query, (prefix,))}

    def wording_ids(self, condition: str) -> list[int]:
        return [id for (id,) in self._db.execute("SELECT id FROM wordings WHERE condition = ?", (condition,))]

    def move(self, wording_ids: Iterable[int], condition: str, why: str) -> None:
        self._db.execute(
            "UPDATE wordings SET condition = ?, why = ? WHERE id IN (SELECT value FROM json_each(?))",
            (condition, why, json.dumps(list(wording_ids))),
        )

    def retire(self, condition: str, heir: str) -> None:
        """Make an id an alias of another, which takes over all that pointed at it."""
        for table in ("subjects", "aliases", "splits"):
            self._db.execute(f"UPDATE {table} SET condition = ? WHERE condition = ?", (heir, condition))
        self._db.execute("UPDATE splits SET parent = ? WHERE parent = ?", (heir, condition))
        self._db.execute("DELETE FROM splits WHERE parent = condition")
        self._db.execute("INSERT INTO aliases VALUES (?, ?)", (condition, heir))

    def add_split(self, split: Split) -> None:
        self._db.execute("INSERT INTO splits VALUES (?, ?, ?, NULL)", split)

    def splits(self) -> list[Split]:
        """Oldest first."""
        return [Split(*row) for row in self._db.execute("SELECT parent, words, condition FROM splits ORDER BY rowid")]

    def ever_act(self) -> set[str]:
        """The conditions that hold a card, of any age, that the judge read as `act`."""
        rows = self._db.execute(
            """
            SELECT condition FROM wordings WHERE condition IS NOT NULL AND id IN
                (SELECT wording_id FROM cards JOIN readings ON readings.id = reading_id WHERE grade = 'act')
            """
        )
        return {condition for (condition,) in rows}

    def seen_before(self, until: int, rooms: Collection[RoomKey]) -> set[str]:
        rows = self._db.execute(
            """
            SELECT DISTINCT chat_id, topic_id, condition FROM cards JOIN wordings ON wordings.id = wording_id
            WHERE at < ? AND condition IS NOT NULL
            """,
            (until,),
        )
        return {row[2] for row in rows if row[:2] in rooms}
