"""Who was talking to whom."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import RoomKey
from audit.model.time import Window


class Talk(NamedTuple):
    bot_replies: Collection[tuple[int, int]]
    """Chat id and message id, where one machine replied to another."""
    people_spoke: Mapping[RoomKey, Sequence[int]]
    """By room, the times of people's messages, in order."""


class TalkStore(Store):
    def during(self, window: Window) -> Talk:
        period = (window.since, window.until)
        replies = self._db.execute(
            """
            SELECT reply.chat_id, reply.id FROM messages AS reply
            JOIN messages AS parent ON parent.chat_id = reply.chat_id AND parent.id = reply.reply_to
            WHERE reply.reply_to IS NOT NULL AND reply.at >= ? AND reply.at < ?
                AND reply.class = 'card' AND parent.class != 'human' AND parent.sender_id != reply.sender_id
            """,
            period,
        )
        spoke = defaultdict(list)
        query = "SELECT chat_id, topic_id, at FROM messages WHERE class = 'human' AND at >= ? AND at < ? ORDER BY at"
        for chat_id, topic_id, at in self._db.execute(query, period):
            spoke[RoomKey(chat_id, topic_id)].append(at)
        return Talk(set(replies), spoke)
