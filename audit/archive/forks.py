"""The wordings that share a template, and which of its cards each one holds."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from audit.archive.readings import READING_COLUMNS, stored_reading
from audit.archive.store import Store, digest
from audit.model.cards import CardKey, Grade, Reading, Side, Status
from audit.model.history import RoomKey

_OF_FAMILY = "(wordings.digest = ?1 OR origin = ?1)"


class Family(NamedTuple):
    """All the wordings of one template."""

    origin: bytes
    source_id: int
    status: Status | None
    anonymous: bool
    """Its cards name neither a job nor a subject."""


class Kind(NamedTuple):
    """What the cards of one wording have in common, beyond their template."""

    room: RoomKey | None
    side: Side | None


class Lot(NamedTuple):
    """Cards of one wording, room and reading."""

    wording_id: int
    room: RoomKey
    first_at: int
    card_ids: str
    given: Grade | None
    reading: Reading


class ForkStore(Store):
    def newly_read(self, among: Collection[int] | None = None) -> list[Family]:
        rows = self._db.execute(
            """
            SELECT DISTINCT coalesce(origin, digest), source_id, status, sources.job = '' AND subject IS NULL
            FROM newly_read JOIN wordings ON wordings.id = wording_id JOIN sources ON sources.id = source_id
            WHERE ?1 IS NULL OR wording_id IN (SELECT value FROM json_each(?1))
            """,
            (None if among is None else json.dumps(list(among)),),
        )
        return list(map(Family._make, rows))

    def look_again(self, wording_ids: Iterable[int]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO newly_read VALUES (?)", ((id,) for id in wording_ids))

    def all_seen(self) -> None:
        self._db.execute("DELETE FROM newly_read")

    def give_grades(self, grades: Mapping[CardKey, Grade]) -> None:
        give = "INSERT INTO given_grades VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET grade = ?4 WHERE grade != ?4"
        for card, grade in grades.items():
            if self._db.execute(give, (*card, grade)).rowcount:
                query = "SELECT wording_id FROM cards WHERE (chat_id, message_id, part) = (?, ?, ?)"
                self.look_again([id for (id,) in self._db.execute(query, card)])

    def withdraw_grade(self, card: CardKey) -> None:
        self._db.execute("DELETE FROM given_grades WHERE (chat_id, message_id, part) = (?, ?, ?)", card)

    def has_unread(self, wording_id: int) -> bool:
        return bool(self._value("SELECT 1 FROM cards WHERE wording_id = ? AND reading_id IS NULL LIMIT 1", wording_id))

    def doubtful_faults(self, source_ids: Iterable[int]) -> set[int]:
        """The wordings of some sources with a card that reads as a fault but could be harmless."""
        query = """
            SELECT wording_id FROM wordings JOIN cards ON wordings.id = wording_id
            JOIN readings ON readings.id = reading_id
            WHERE source_id IN (SELECT value FROM json_each(?)) AND grade IN ('act', 'watch')
                AND (instr(plausible, 'fyi') OR instr(plausible, 'resolved'))
        """
        return {id for (id,) in self._db.execute(query, (json.dumps(list(source_ids)),))}

    def kinds(self, family: Family) -> dict[int, Kind]:
        """By wording, oldest first."""
        rows = self._db.execute(f"SELECT id, room, side FROM wordings WHERE {_OF_FAMILY} ORDER BY id", (family.origin,))
        return {id: Kind(stored_room(room), side) for id, room, side in rows}

    def lots(self, family: Family, excused: Iterable[CardKey]) -> list[Lot]:
        """Its graded cards, oldest first. Those that are `excused` count as given `fyi`, unless given another grade."""
        rows = self._db.execute(
            f"""
            SELECT wording_id, chat_id, topic_id, first_at, ids, given, {READING_COLUMNS} FROM (
                SELECT wording_id, chat_id, topic_id, min(at) AS first_at, json_group_array(cards.id) AS ids,
                    coalesce(given_grades.grade, iif(
                        json_array(chat_id, message_id, part) IN (SELECT value FROM json_each(?2)), 'fyi', NULL
                    )) AS given, reading_id
                FROM wordings JOIN cards ON wordings.id = wording_id
                LEFT JOIN given_grades USING (chat_id, message_id, part)
                WHERE {_OF_FAMILY} GROUP BY wording_id, chat_id, topic_id, given, reading_id
            ) JOIN readings ON readings.id = reading_id ORDER BY first_at
            """,
            (family.origin, json.dumps(list(excused))),
        )
        return [
            Lot(id, RoomKey(chat, topic), first_at, ids, given, stored_reading(*reading))
            for id, chat, topic, first_at, ids, given, *reading in rows
        ]

    def set_kind(self, wording_id: int, kind: Kind) -> None:
        """A wording that changes sides must be grouped again."""
        self._db.execute(
            "UPDATE wordings SET room = ?2, side = ?3, stale = stale OR side IS NOT ?3 WHERE id = ?1",
            (wording_id, room_to_store(kind.room), kind.side),
        )

    def fork(self, family: Family, lot: Lot, kind: Kind) -> int:
        """A new wording for cards like these. It takes along the rulings that were made on them."""
        fork_id, own = self._branch(family.origin, lot.wording_id, kind)
        self._db.execute(
            """
            UPDATE rulings SET ruling = json_insert(ruling, '$.seen[#]', json_set(named.seen, '$.digest', ?1))
            FROM (
                SELECT rulings.id, value AS seen FROM rulings, json_each(ruling, '$.seen')
                WHERE json_extract(value, '$.digest') = (SELECT lower(hex(digest)) FROM wordings WHERE id = ?2)
            ) AS named
            WHERE named.id = rulings.id AND json_extract(ruling, '$.last_at') >= ?3
            """,
            (own.hex(), lot.wording_id, lot.first_at),
        )
        return fork_id

    def heir_of(self, former: int, wording_id: int) -> int:
        """The wording for a card that is read again, and now has the template of `wording_id`.

        A new reader may word it anew. It then takes its condition along, so that ids, merges and splits hold.
        """
        query = "SELECT coalesce(origin, digest), room, side, condition, why FROM wordings WHERE id = ?"
        was, room, side, condition, why = self._db.execute(query, (former,)).fetchone()
        origin, _, _, taken, _ = self._db.execute(query, (wording_id,)).fetchone()
        if was == origin:
            return former
        if condition is None:
            return wording_id
        self._db.execute("UPDATE wordings SET stale = 1 WHERE id = ?", (former,))
        query = f"SELECT id FROM wordings WHERE {_OF_FAMILY} AND (room, side, condition) IS (?2, ?3, ?4)"
        if known := self._value(query, origin, room, side, condition):
            return int(known)
        heir = self._branch(origin, wording_id, Kind(stored_room(room), side))[0] if taken else wording_id
        query = "UPDATE wordings SET room = ?, side = ?, condition = ?, why = ?, stale = 1 WHERE id = ?"
        self._db.execute(query, (room, side, condition, why, heir))
        return heir

    def _branch(self, origin: bytes, wording_id: int, kind: Kind) -> tuple[int, bytes]:
        """A copy of a wording for another kind of card: its id and digest."""
        own = digest(repr((origin, tuple(kind))))
        while self._value("SELECT 1 FROM wordings WHERE digest = ?", own):
            own = digest(own.hex())
        (fork_id,) = self._db.execute(
            """
            INSERT INTO wordings
                (digest, origin, room, side, source_id, subject, status, template, condition, why, stale)
            SELECT ?1, ?2, ?3, ?4, source_id, subject, status, template, condition, iif(side != ?4, '', why), 1
            FROM wordings WHERE id = ?5 RETURNING id
            """,
            (own, origin, room_to_store(kind.room), kind.side, wording_id),
        ).fetchone()
        return int(fork_id), own

    def move(self, lot: Lot, wording_id: int) -> None:
        query = "UPDATE cards SET wording_id = ? WHERE id IN (SELECT value FROM json_each(?))"
        self._db.execute(query, (wording_id, lot.card_ids))


def room_to_store(room: RoomKey | None) -> str | None:
    return room and json.dumps(room)


def stored_room(stored: str | None) -> RoomKey | None:
    return RoomKey(*json.loads(stored)) if stored else None
