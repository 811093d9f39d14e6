"""Which condition and job each wording belongs to, and the owner's merges and splits."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from audit.archive.forks import room_to_store, stored_room
from audit.archive.store import Store
from audit.model.cards import Side, Status
from audit.model.history import RoomKey

HAS_CARDS = "EXISTS (SELECT * FROM cards WHERE wording_id = wordings.id)"
POINTING_TABLES = ("subjects", "aliases", "splits", "pins")
"""Those that point at a condition, besides `wordings`."""


class Posting(NamedTuple):
    wording_id: int
    room: RoomKey
    at: int


class Split(NamedTuple):
    """The cards of `parent` that hold some words, or are in some room, go to `condition`.

    A split of single wordings has neither.
    """

    parent: str
    words: str
    condition: str
    room: RoomKey | None = None


class ConditionStore(Store):
    def waiting(self) -> list[int]:
        """The wordings that have a graded card and are to be grouped, in the order of their first cards."""
        query = """
            SELECT id, (SELECT min(at) FROM cards WHERE wording_id = wordings.id AND reading_id IS NOT NULL) AS first
            FROM wordings WHERE (condition IS NULL OR stale) AND first IS NOT NULL ORDER BY first, id
        """
        return [id for id, _ in self._db.execute(query)]

    def ruled_faults(self) -> set[int]:
        """The wordings that the owner or an agent has called a fault."""
        rows = self._db.execute(
            """
            SELECT id FROM wordings WHERE lower(hex(digest)) IN (
                SELECT json_extract(value, '$.digest') FROM rulings, json_each(ruling, '$.seen')
                WHERE json_extract(ruling, '$.grade') IN ('act', 'watch')
                    AND json_extract(ruling, '$.by') NOT LIKE 'llm:%'
            )
            """
        )
        return {id for (id,) in rows}

    def assign(self, wording_id: int, condition: str, why: str) -> None:
        """If the wording leaves a condition and no card stays behind, that id becomes an alias of this one."""
        former = self._condition_of(wording_id)
        self.move([wording_id], condition, why)
        self._leave(former, condition)

    def follow(self, emptied: int, successor: int) -> None:
        """A wording's cards have all gone to another, and its condition's id must go on leading to them."""
        former, heir = self._condition_of(emptied), self._condition_of(successor)
        if heir:
            self._leave(former, heir)
        else:
            self._db.execute("UPDATE wordings SET condition = ?, stale = 1 WHERE id = ?", (former, successor))
        self._db.execute("UPDATE wordings SET stale = 1 WHERE id = ?", (emptied,))

    def reclaim(self, condition: str, side: Side | None) -> bool:
        """Free an id for a stale wording that had it, unless another holds it or, being a fault, has first call."""
        query = """
            SELECT 1 FROM wordings WHERE condition = ? AND (NOT stale OR side = 'fault' AND ? IS NOT 'fault') LIMIT 1
        """
        if self._value(query, condition, side):
            return False
        self._db.execute("DELETE FROM subjects WHERE condition = ?", (condition,))
        return True

    def _condition_of(self, wording_id: int) -> str | None:
        return self._value("SELECT condition FROM wordings WHERE id = ?", wording_id)

    def _leave(self, former: str | None, heir: str) -> None:
        inhabited = f"SELECT 1 FROM wordings WHERE condition = ? AND {HAS_CARDS} LIMIT 1"
        if former and former != heir and not self._value(inhabited, former):
            self._db.execute("UPDATE wordings SET condition = ?, stale = 1 WHERE condition = ?", (heir, former))
            self._db.execute("DELETE FROM subjects WHERE condition = ?", (former,))
            self.retire(former, heir)

    def of_subject(self, source_id: int, subject: str) -> str | None:
        return self._value("SELECT condition FROM subjects WHERE source_id = ? AND subject = ?", source_id, subject)

    def add_subject(self, source_id: int, subject: str, condition: str) -> None:
        """A subject keeps the first condition that it was given."""
        self._db.execute("INSERT OR IGNORE INTO subjects VALUES (?, ?, ?)", (source_id, subject, condition))

    def last_with_status(self, source_id: int, status: Status | None, until: int) -> str | None:
        """Of a source's conditions whose last card by some time had this status, the one that was heard of last."""
        rows = self._db.execute(
            """
            SELECT condition, status, max(at) FROM wordings JOIN cards ON wordings.id = wording_id
            WHERE source_id = ? AND subject != '' AND at <= ? GROUP BY condition ORDER BY 3 DESC
            """,
            (source_id, until),
        )
        return next((condition for condition, last, _ in rows if last == status), None)

    def postings(self, wording_ids: Iterable[int], most: int) -> list[Posting]:
        """Where and when the latest cards of some wordings arrived, oldest first."""
        rows = self._db.execute(
            """
            SELECT wording_id, chat_id, topic_id, at FROM cards INDEXED BY cards_by_time
            WHERE wording_id IN (SELECT value FROM json_each(?)) ORDER BY at DESC LIMIT ?
            """,
            (json.dumps(list(wording_ids)), most),
        ).fetchall()
        return [Posting(id, RoomKey(chat_id, topic_id), at) for id, chat_id, topic_id, at in reversed(rows)]

    def set_jobs(self, by_wording: Mapping[int, str | None]) -> None:
        self._db.executemany("UPDATE wordings SET job = ?2 WHERE id = ?1", by_wording.items())

    def starting_with(self, prefix: str) -> set[str]:
        """The conditions whose id, or an alias of theirs, starts with this."""
        query = """
            SELECT condition FROM wordings WHERE condition BETWEEN ?1 AND ?1 || 'z'
            UNION SELECT condition FROM aliases WHERE alias BETWEEN ?1 AND ?1 || 'z'
        """
        return {condition for (condition,) in self._db.execute(query, (prefix,))}

    def now_called(self, condition: str) -> str:
        return self._value("SELECT condition FROM aliases WHERE alias = ?", condition) or condition

    def wording_ids(self, condition: str) -> list[int]:
        return [id for (id,) in self._db.execute("SELECT id FROM wordings WHERE condition = ?", (condition,))]

    def move(self, wording_ids: Iterable[int], condition: str, why: str) -> None:
        self._db.execute(
            "UPDATE wordings SET condition = ?, why = ?, stale = 0 WHERE id IN (SELECT value FROM json_each(?))",
            (condition, why, json.dumps(list(wording_ids))),
        )

    def retire(self, condition: str, heir: str) -> None:
        """Make an id an alias of another, which takes over all that pointed at it."""
        for table in POINTING_TABLES:
            self._db.execute(f"UPDATE {table} SET condition = ? WHERE condition = ?", (heir, condition))
        self._db.execute("UPDATE splits SET parent = ? WHERE parent = ?", (heir, condition))
        self._db.execute("DELETE FROM splits WHERE parent = condition")
        self._db.execute("REPLACE INTO aliases VALUES (?, ?)", (condition, heir))

    def add_split(self, split: Split) -> None:
        self._db.execute("INSERT INTO splits VALUES (?, ?, ?, ?)", (*split[:3], room_to_store(split.room)))

    def splits(self) -> list[Split]:
        """Oldest first."""
        rows = self._db.execute("SELECT parent, words, condition, room FROM splits ORDER BY rowid")
        return [Split(parent, words, condition, stored_room(room)) for parent, words, condition, room in rows]

    def rooms_split_off(self) -> dict[int, list[RoomKey]]:
        """By source, the rooms whose cards the owner split off one of its conditions."""
        query = """
            SELECT DISTINCT source_id, splits.room FROM splits JOIN wordings ON wordings.condition = parent
            WHERE splits.room IS NOT NULL
        """
        found = defaultdict(list)
        for source_id, room in self._db.execute(query):
            found[source_id].append(RoomKey(*json.loads(room)))
        return dict(found)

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
