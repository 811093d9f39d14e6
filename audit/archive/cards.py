"""Cards, with their sources and wordings."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from sys import intern
from typing import NamedTuple, cast

from audit.archive.forks import ForkStore, stored_room
from audit.archive.readings import ReadingStore
from audit.archive.store import Store, digest, flag
from audit.model.cards import Card, Claim, Notice, Source, Wording
from audit.model.history import Message, RoomKey


class NewCard(NamedTuple):
    messages: Sequence[Message]
    part: int
    notice: Notice
    template: str
    figures: str
    """Its figures, separated by spaces."""
    occurrence: int | None


class CardStore(Store):
    def replace(self, chat_id: int, message_ids: Iterable[int], cards: Iterable[NewCard]) -> None:
        """Swap the cards that start in these messages for new ones."""
        gone = self._db.execute(
            """
            DELETE FROM cards WHERE chat_id = ? AND message_id IN (SELECT value FROM json_each(?))
            RETURNING message_id, part, wording_id, text, (SELECT stale FROM wordings WHERE wordings.id = wording_id)
            """,
            (chat_id, json.dumps(list(message_ids))),
        )
        before = {(message_id, part): was for message_id, part, *was in gone}
        forks = ForkStore(self._db)
        heir_of = cache(forks.heir_of)
        wording_ids: dict[tuple[object, ...], int] = {}
        rows = []
        for (first, *later), part, notice, template, figures, occurrence in cards:
            key = (first.sender_id, notice.job_id or notice.job, notice.subject, notice.status, template)
            if key not in wording_ids:
                wording_ids[key] = self._wording_id(digest(repr(key)), first.sender_id, notice, template)
            wording_id = wording_ids[key]
            if was := before.get((first.id, part)):
                former, text, stale = was
                edited = notice.text not in text  # a new reader may also part one card into several
                if edited:
                    forks.withdraw_grade((chat_id, first.id, part))
                if stale or not edited:
                    wording_id = heir_of(former, wording_id)
            place = (chat_id, first.topic_id, first.id, " ".join(str(m.id) for m in later) if later else None, part)
            words = (notice.text, None if notice.body == notice.text else notice.body, notice.claimed)
            rows.append((*place, first.at, *words, wording_id, figures, occurrence, first.silent, first.deleted))
        self._db.executemany(f"INSERT INTO cards VALUES (NULL, {'?, ' * 14} NULL)", rows)

    def _wording_id(self, digest: bytes, sender_id: int, notice: Notice, template: str) -> int:
        if known := self._value("SELECT id FROM wordings WHERE digest = ?", digest):
            return int(known)
        (source_id,) = self._db.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET job = excluded.job RETURNING id",
            (sender_id, notice.job_id or notice.job, notice.job, notice.format),
        ).fetchone()
        (wording_id,) = self._db.execute(
            "INSERT INTO wordings (digest, source_id, subject, status, template) VALUES (?, ?, ?, ?, ?) RETURNING id",
            (digest, source_id, notice.subject, notice.status, template),
        ).fetchone()
        return int(wording_id)

    def sources(self) -> dict[int, Source]:
        return {
            row[0]: Source(*row)
            for row in self._db.execute(
                """
                SELECT sources.id, sender_id, coalesce(name, CAST(sender_id AS TEXT)), job, format
                FROM sources LEFT JOIN senders ON senders.id = sender_id
                """
            )
        }

    def wordings(self) -> dict[int, Wording]:
        return self._wordings("1")

    def wordings_of(self, conditions: Iterable[str], source_ids: Iterable[int]) -> list[Wording]:
        """Those of some conditions and those of some sources, oldest first."""
        where = "condition IN (SELECT value FROM json_each(?)) OR source_id IN (SELECT value FROM json_each(?))"
        found = self._wordings(where, json.dumps(list(conditions)), json.dumps(list(source_ids)))
        return [found[id] for id in sorted(found)]

    def _wordings(self, where: str, *values: object) -> dict[int, Wording]:
        sources = self.sources()
        columns = "id, source_id, subject, status, template, condition, why, job, side, room"
        rows = self._db.execute(f"SELECT {columns} FROM wordings WHERE {where}", values)
        room = cache(stored_room)
        return {
            id: Wording(id, sources[source_id], subject, status, template, condition, why, job, side, room(place))
            for id, source_id, subject, status, template, condition, why, job, side, place in rows
        }

    def between(self, since: int, until: int, wording_ids: Iterable[int] | None = None) -> list[Card]:
        """The cards of a period, oldest first; all of them, or those of some wordings."""
        if wording_ids is None:
            return self._select("at >= ? AND at < ?", since, until)
        where = "wording_id IN (SELECT value FROM json_each(?)) AND at >= ? AND at < ?"
        return self._select(where, json.dumps(list(wording_ids)), since, until)

    def with_sequels(self, wording_ids: Iterable[int], pause: int) -> list[Card]:
        """The cards of some wordings, and those that follow in their rooms until there is a longer pause."""
        where = """id IN (
            WITH RECURSIVE run AS (
                SELECT id, chat_id, topic_id, at FROM cards WHERE wording_id IN (SELECT value FROM json_each(?))
                UNION SELECT next.id, chat_id, topic_id, next.at FROM run JOIN cards AS next INDEXED BY cards_by_time
                USING (chat_id, topic_id) WHERE next.at BETWEEN run.at AND run.at + ?
            ) SELECT id FROM run
        )"""
        return self._select(where, json.dumps(list(wording_ids)), pause)

    def in_message(self, chat_id: int, message_id: int) -> list[Card]:
        """The cards that a message holds or is a part of, in their order there."""
        where = "chat_id = ?1 AND (message_id = ?2 OR message_id < ?2 AND instr(' ' || later_parts || ' ', ?3))"
        return self._select(where, chat_id, message_id, f" {message_id} ")

    def _select(self, where: str, *values: object) -> list[Card]:
        wordings = self.wordings()
        readings = ReadingStore(self._db).all()
        room = cache(RoomKey)
        rows = self._db.execute(
            f"""
            SELECT chat_id, topic_id, message_id, later_parts, at, text, body, claimed, wording_id, figures,
                occurrence, reading_id, silent, deleted, part
            FROM cards WHERE {where} ORDER BY at, chat_id, message_id, part
            """,
            values,
        )
        cards = []
        for chat, topic, id, later, at, text, body, claim, wording, figures, count, read, silent, gone, part in rows:
            ids = (id, *map(int, later.split())) if later else (id,)
            content = (text, body or text, cast(Claim, intern(claim)), wordings[wording], _figures(figures), count)
            cards.append(Card(room(chat, topic), ids, at, *content, readings.get(read), flag(silent), bool(gone), part))
        return cards


def _figures(stored: str) -> tuple[float, ...]:
    return tuple(map(float, stored.split()))
