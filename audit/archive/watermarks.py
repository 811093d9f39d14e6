"""The history of each room's read state. Telegram keeps none, so it exists only here."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from audit.archive.store import Store, flag
from audit.model.history import RoomKey, Watermark

LATEST = """
    SELECT chat_id, topic_id, max(first_seen), last_seen, read_up_to, server_unread, muted, never_opened
    FROM watermarks WHERE :seen_by IS NULL OR first_seen <= :seen_by GROUP BY chat_id, topic_id
"""


class WatermarkStore(Store):
    def record(self, watermarks: Iterable[Watermark]) -> None:
        """Add what one pull saw. A room whose state has not changed extends its last row."""
        known = self.latest()
        for mark in watermarks:
            last = known.get(mark.room)
            unchanged = last and replace(last, first_seen=mark.first_seen, last_seen=mark.last_seen) == mark
            first_seen = last.first_seen if last and unchanged else mark.first_seen
            state = (mark.read_up_to, mark.server_unread, mark.muted, mark.never_opened)
            self._db.execute(
                "REPLACE INTO watermarks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*mark.room, first_seen, mark.last_seen, *state),
            )

    def latest(self, seen_by: int | None = None) -> dict[RoomKey, Watermark]:
        """Each room's state at the last pull, or at the last one up to `seen_by`."""
        marks = map(_watermark, self._db.execute(LATEST, {"seen_by": seen_by}))
        return {mark.room: mark for mark in marks}

    def history(self, since: int) -> list[Watermark]:
        """Every state that was seen at or after `since`, oldest first."""
        rows = self._db.execute("SELECT * FROM watermarks WHERE last_seen >= ? ORDER BY first_seen", (since,))
        return [_watermark(row) for row in rows]


def _watermark(row: tuple[Any, ...]) -> Watermark:
    chat_id, topic_id, first_seen, last_seen, read_up_to, server_unread, muted, never_opened = row
    room = RoomKey(chat_id, topic_id)
    return Watermark(room, first_seen, last_seen, read_up_to, server_unread, flag(muted), bool(never_opened))
