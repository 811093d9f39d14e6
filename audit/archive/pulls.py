"""What a pull needs to know of earlier pulls: which ids are held, and which messages have since gone."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import Watermark

_MARK_DELETED = "UPDATE messages SET deleted = 1, class = NULL WHERE NOT deleted AND chat_id = ?"


class Span(NamedTuple):
    """Every message with an id from `low` to `high` is held, and those below are older than `since`."""

    low: int
    high: int
    since: int

    def holds(self, message_id: int) -> bool:
        return self.low <= message_id <= self.high


class PullStore(Store):
    def spans(self, chat_id: int) -> list[Span]:
        """Newest first."""
        rows = self._db.execute("SELECT low, high, since FROM spans WHERE chat_id = ? ORDER BY high DESC", (chat_id,))
        return list(map(Span._make, rows))

    def add_span(self, chat_id: int, span: Span) -> Span:
        """Record a span, and return what it came to once joined with those that it touches."""
        touched = self._db.execute(
            "DELETE FROM spans WHERE chat_id = ? AND low <= ? AND high >= ? RETURNING low, high, since",
            (chat_id, span.high + 1, span.low - 1),
        )
        lows, highs, sinces = zip(span, *touched, strict=True)
        joined = Span(min(lows), max(highs), min(sinces))
        self._db.execute("INSERT INTO spans VALUES (?, ?, ?, ?)", (chat_id, *joined))
        return joined

    def clear_spans(self, chat_id: int) -> None:
        self._db.execute("DELETE FROM spans WHERE chat_id = ?", (chat_id,))

    def mark_deleted(self, chat_id: int, low: int, high: int, present: Iterable[int]) -> None:
        """Of the messages with ids from `low` to `high`, Telegram now has only those `present`."""
        self._db.execute(
            f"{_MARK_DELETED} AND id BETWEEN ? AND ? AND id NOT IN (SELECT value FROM json_each(?))",
            (chat_id, low, high, json.dumps(list(present))),
        )

    def mark_topic_deleted(self, chat_id: int, topic_id: int) -> None:
        self._db.execute("UPDATE topics SET deleted = 1 WHERE chat_id = ? AND id = ?", (chat_id, topic_id))
        self._db.execute(f"{_MARK_DELETED} AND topic_id = ?", (chat_id, topic_id))

    def live_topics(self, chat_id: int) -> set[int]:
        """The topics that were listed or posted in, and are not known to be deleted."""
        rows = self._db.execute(
            """
            SELECT id FROM topics WHERE chat_id = ?1 AND NOT deleted
            UNION SELECT DISTINCT topic_id FROM messages WHERE chat_id = ?1 AND topic_id > 0 AND NOT deleted
            """,
            (chat_id,),
        )
        return {topic_id for (topic_id,) in rows}

    def count_unread(self, mark: Watermark) -> tuple[int, int]:
        """How many messages were unread when a watermark was last seen, and how many service messages besides."""
        unread, service = self._db.execute(
            """
            SELECT total(NOT service), total(service) FROM messages
            WHERE chat_id = ? AND topic_id = ? AND id > ? AND at <= ? AND outgoing IS NOT 1 AND NOT deleted
            """,
            (*mark.room, mark.read_up_to, mark.last_seen),
        ).fetchone()
        return int(unread), int(service)

    def count_blank(self) -> int:
        """Pulled messages with neither text nor media: their content is of a kind that was not understood."""
        query = """
            SELECT count(*) FROM messages
            WHERE origin = 'account' AND text = '' AND coalesce(media, 'unsupported') = 'unsupported' AND NOT service
        """
        return int(self._db.execute(query).fetchone()[0])
