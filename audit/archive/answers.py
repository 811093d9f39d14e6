"""What LLMs have answered about cards and remarks."""

from collections.abc import Mapping
from typing import NamedTuple

from audit.archive import Archive
from audit.archive.readings import READING_COLUMNS, ReadingStore, reading_to_store, stored_reading
from audit.archive.state import StateStore
from audit.archive.store import Store, digest
from audit.model.cards import Card, Grade, Reading
from audit.model.history import RoomKey
from audit.model.llm import Description


class LatestAnswer(NamedTuple):
    """The newest card of a condition that an LLM has read."""

    condition: str
    headline: str
    grade: Grade
    room: RoomKey
    at: int
    body: str


def answer_key(card: Card) -> bytes:
    """Cards that differ only in a time or an id share it. Where no job is named, the room may be all that tells."""
    wording, source = card.wording, card.source
    place = source.job or tuple(card.room)
    return digest(repr((source.sender_id, place, wording.subject, wording.status, wording.template, card.figures)))


class AnswerStore(Store):
    """`llm` is what an LLM's answers are filed under."""

    def appoint(self, present: tuple[str, str] | None) -> None:
        """Note which LLM is the judge, if any, by its signature and its `llm`. Another's readings leave their cards."""
        state = StateStore(self._db)
        former = state.get("llm")
        if (former and tuple(former)) != present:
            state.put("llm", present)
            if former:
                ReadingStore(self._db).withdraw(former[0])

    def add(self, llm: str, card: Card, reading: Reading, description: Description) -> None:
        values = llm, answer_key(card), card.wording.id, *reading_to_store(reading), *description
        self._db.execute(f"REPLACE INTO answers VALUES ({', '.join('?' * len(values))})", values)

    def reading(self, llm: str, key: bytes) -> Reading | None:
        query = f"SELECT {READING_COLUMNS} FROM answers WHERE (llm, digest) = (?, ?)"
        row = self._db.execute(query, (llm, key)).fetchone()
        return stored_reading(*row) if row else None

    def description(self, llm: str, card: Card) -> Description:
        query = "SELECT headline, reason, next_step FROM answers WHERE (llm, digest) = (?, ?)"
        return Description(*self._db.execute(query, (llm, answer_key(card))).fetchone() or ())

    def latest(self, llm: str, source_id: int, most: int) -> list[LatestAnswer]:
        """For each of a source's conditions, newest first."""
        rows = self._db.execute(
            """
            SELECT condition, headline, grade, chat_id, topic_id, max(at), coalesce(body, text)
            FROM wordings
            JOIN answers ON answers.rowid = (SELECT max(rowid) FROM answers WHERE wording_id = wordings.id AND llm = ?)
            JOIN cards ON cards.id = (SELECT id FROM cards WHERE wording_id = wordings.id ORDER BY at DESC LIMIT 1)
            WHERE source_id = ? AND condition IS NOT NULL GROUP BY condition
            ORDER BY max(at) DESC, cards.id DESC LIMIT ?
            """,
            (llm, source_id, most),
        )
        return [LatestAnswer(id, said, grade, RoomKey(chat, topic), *it) for id, said, grade, chat, topic, *it in rows]

    def wording_id(self, card: Card) -> int:
        """A card's wording may have forked since the card was loaded."""
        query = "SELECT wording_id FROM cards WHERE (chat_id, message_id, part) = (?, ?, ?)"
        return int(self._db.execute(query, card.place).fetchone()[0])

    def wordings_unread_by(self, by: str, since: int, until: int) -> list[int]:
        """Those with a card in the period whose reading is not that judge's."""
        query = """
            SELECT DISTINCT wording_id FROM cards LEFT JOIN readings ON readings.id = reading_id
            WHERE at >= ? AND at < ? AND judge IS NOT ?
        """
        return [id for (id,) in self._db.execute(query, (since, until, by))]

    def give(self, reading_by_card: list[tuple[Card, int]]) -> None:
        self._db.executemany(
            "UPDATE cards SET reading_id = ? WHERE (chat_id, message_id, part) = (?, ?, ?)",
            ((id, *card.place) for card, id in reading_by_card),
        )

    def heard(self, llm: str, chat_id: int) -> dict[int, str | None]:
        """By message, the condition that it accepts, if any."""
        query = "SELECT message_id, accepts FROM heard WHERE (llm, chat_id) = (?, ?)"
        return dict(self._db.execute(query, (llm, chat_id)))

    def add_heard(self, llm: str, chat_id: int, accepts: Mapping[int, str | None]) -> None:
        self._db.executemany("REPLACE INTO heard VALUES (?, ?, ?, ?)", ((llm, chat_id, *it) for it in accepts.items()))


def answers_of(archive: Archive) -> AnswerStore:
    return AnswerStore(archive._db)
