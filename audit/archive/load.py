"""When messages arrived, and which conditions had already been seen by then."""

from collections.abc import Collection
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import MessageClass, RoomKey
from audit.model.time import MINUTE, Window

_SLOT = 15 * MINUTE
"""Every time zone's offset is a multiple of this, so no slot straddles a local hour."""


class Arrivals(NamedTuple):
    at: int
    kind: MessageClass
    messages: int


class LoadStore(Store):
    def arrivals(self, window: Window, rooms: Collection[RoomKey]) -> list[Arrivals]:
        """Messages by quarter of an hour and class, service messages aside."""
        rows = self._db.execute(
            f"""
            SELECT chat_id, topic_id, at - at % {_SLOT}, class, count(*) FROM messages
            WHERE chat_id IN (SELECT id FROM chats) AND at >= ? AND at < ? AND NOT service GROUP BY 1, 2, 3, 4
            """,
            (window.since, window.until),
        )
        return [Arrivals(*row[2:]) for row in rows if row[:2] in rooms]

    def conditions_before(self, until: int, rooms: Collection[RoomKey]) -> set[str]:
        rows = self._db.execute(
            """
            SELECT DISTINCT chat_id, topic_id, condition FROM cards JOIN wordings ON wordings.id = wording_id
            WHERE at < ? AND condition IS NOT NULL
            """,
            (until,),
        )
        return {row[2] for row in rows if row[:2] in rooms}
