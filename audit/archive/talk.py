"""The messages, read as talk: what people wrote, and who answered whom."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import RoomKey, SenderKind
from audit.model.time import Window


class Talk(NamedTuple):
    bot_replies: Collection[tuple[int, int]]
    """Chat id and message id, where one machine replied to another."""
    people_spoke: Mapping[RoomKey, Sequence[int]]
    """By room, the times of people's messages, in order."""


class Remark(NamedTuple):
    """A person's message, or an agent's answer to one."""

    id: int
    at: int
    sender_id: int
    text: str
    reply_to: int | None
    reacted: bool


class Reply(NamedTuple):
    at: int
    kind: SenderKind
    text: str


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

    def replies_to(self, messages: Iterable[tuple[int, int]]) -> list[Reply]:
        """The replies of people, and agents' answers, to messages given as chat id and message id. Oldest first."""
        rows = self._db.execute(
            """
            SELECT at, coalesce(kind, 'unknown'), text FROM json_each(?)
            JOIN messages ON (chat_id, reply_to) = (json_extract(value, '$[0]'), json_extract(value, '$[1]'))
            LEFT JOIN senders ON senders.id = sender_id
            WHERE class IN ('human', 'conversation') AND text != '' AND NOT deleted ORDER BY at
            """,
            (json.dumps(list(messages)),),
        )
        return list(map(Reply._make, rows))
