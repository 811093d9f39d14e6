"""What people wrote, and what they responded to."""

from collections import defaultdict
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import RoomKey


class Remark(NamedTuple):
    """A person's message, or an agent's answer to one."""

    id: int
    at: int
    sender_id: int
    text: str
    reply_to: int | None
    reacted: bool


class PeopleStore(Store):
    def last_wrote(self, chat_id: int, until: int) -> dict[RoomKey, dict[int, int]]:
        """By room and sender, the time of the newest message before `until`, however long ago that was."""
        rows = self._db.execute(
            """
            SELECT topic_id, sender_id, max(at) FROM messages
            WHERE chat_id = ? AND at < ? AND NOT service GROUP BY topic_id, sender_id
            """,
            (chat_id, until),
        )
        rooms: dict[RoomKey, dict[int, int]] = defaultdict(dict)
        for topic_id, sender_id, at in rows:
            rooms[RoomKey(chat_id, topic_id)][sender_id] = at
        return dict(rooms)

    def remarks(self, room: RoomKey, since: int) -> list[Remark]:
        """A room's talk from `since` on, oldest first."""
        rows = self._db.execute(
            """
            SELECT id, at, sender_id, text, reply_to, reactions IS NOT NULL FROM messages
            WHERE chat_id = ? AND topic_id = ? AND at >= ? AND class IN ('human', 'conversation') AND NOT deleted
            ORDER BY at, id
            """,
            (*room, since),
        )
        return [Remark._make((*row[:-1], bool(row[-1]))) for row in rows]

    def replied_to(self) -> set[tuple[int, int]]:
        """The messages, as chat id and message id, that any person replied to."""
        return set(
            self._db.execute("SELECT chat_id, reply_to FROM messages WHERE reply_to IS NOT NULL AND class = 'human'")
        )

    def reacted_to(self) -> set[tuple[int, int]]:
        return set(self._db.execute("SELECT chat_id, id FROM messages WHERE reactions IS NOT NULL"))
