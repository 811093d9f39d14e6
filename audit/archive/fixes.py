"""What a fix brief must know beyond the audit of one window."""

from collections import defaultdict
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import RoomKey
from audit.model.time import Window


class Bubble(NamedTuple):
    room: RoomKey
    text: str
    """As it was sent, with no secret masked."""
    times: int


class FixStore(Store):
    def ever_act(self) -> set[str]:
        """The conditions that hold a card, of any age, that the judge read as `act`."""
        rows = self._db.execute(
            """
            SELECT condition FROM wordings WHERE condition IS NOT NULL AND id IN
                (SELECT wording_id FROM cards JOIN readings ON readings.id = reading_id WHERE grade = 'act')
            """
        )
        return {condition for (condition,) in rows}

    def progress(self, window: Window) -> dict[int, list[Bubble]]:
        """By sender, the progress bubbles of a window, the commonest first."""
        rows = self._db.execute(
            """
            SELECT sender_id, chat_id, topic_id, text, count(*) FROM messages
            WHERE class = 'progress' AND text != '' AND at >= ? AND at < ? GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC
            """,
            (window.since, window.until),
        )
        bubbles = defaultdict(list)
        for sender_id, chat_id, topic_id, text, times in rows:
            bubbles[sender_id].append(Bubble(RoomKey(chat_id, topic_id), text, times))
        return dict(bubbles)
