"""Messages: storing them, and the questions that the audit asks of them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from audit.archive.store import Store, flag
from audit.archive.watermarks import LATEST
from audit.model.history import UNKNOWN_TOPIC, Message, MessageClass, Origin, RoomKey
from audit.model.time import Window

_COLUMNS = ", ".join(Message._fields)
_NEW_TOPIC = f"iif(excluded.topic_id = {UNKNOWN_TOPIC}, topic_id, excluded.topic_id)"
_PUT = f"""
    INSERT INTO messages ({_COLUMNS}, origin) VALUES ({", ".join("?" * (len(Message._fields) + 1))})
    ON CONFLICT DO UPDATE SET
        class = iif(
            (text, topic_id, at, sender_id, reply_to, silent, deleted) IS (excluded.text, {_NEW_TOPIC}, excluded.at,
                excluded.sender_id, excluded.reply_to, excluded.silent, excluded.deleted),
            class, NULL),
        topic_id = {_NEW_TOPIC},
        {", ".join(f"{name} = excluded.{name}" for name in (*Message._fields[3:], "origin"))}
    WHERE excluded.origin = 'account'
        OR (origin != 'account' AND coalesce(excluded.edited_at, 0) >= coalesce(edited_at, 0))
"""


class Tally(NamedTuple):
    """The messages of one class from one sender in one room."""

    room: RoomKey
    sender_id: int
    kind: MessageClass
    messages: int
    characters: int
    blank: int
    unread: int


class MessageStore(Store):
    def put(self, messages: Iterable[Message], origin: Origin) -> None:
        """Store or update messages. A pull outranks an import, and an older export does not undo an edit."""
        rows = (
            (*message[:-3], json.dumps(dict(message.reactions)) if message.reactions else None, *message[-2:], origin)
            for message in messages
        )
        self._db.executemany(_PUT, rows)

    def get(self, chat_id: int, message_id: int) -> Message | None:
        return next(self._select("chat_id = ? AND id = ?", chat_id, message_id), None)

    def between(self, chat_id: int, since: int, until: int) -> Iterator[Message]:
        """A chat's messages, oldest first."""
        return self._select("chat_id = ? AND at >= ? AND at < ? ORDER BY at, id", chat_id, since, until)

    def _select(self, where: str, *values: int) -> Iterator[Message]:
        return map(_message, self._db.execute(f"SELECT {_COLUMNS} FROM messages WHERE {where}", values))

    def count_unclassed(self, since: int, until: int) -> dict[int, int]:
        """By chat, how many messages are new or changed."""
        query = "SELECT chat_id, count(*) FROM messages WHERE class IS NULL AND at >= ? AND at < ? GROUP BY chat_id"
        return dict(self._db.execute(query, (since, until)))

    def unclassed_times(self, chat_id: int, since: int, until: int, limit: int) -> list[int]:
        query = "SELECT at FROM messages WHERE class IS NULL AND chat_id = ? AND at >= ? AND at < ? ORDER BY at LIMIT ?"
        return [at for (at,) in self._db.execute(query, (chat_id, since, until, limit))]

    def own_words(self, sender_ids: Iterable[int], since: int, until: int) -> Iterator[tuple[int, str]]:
        """The texts that these senders wrote themselves, as opposed to forwarding them."""
        return self._db.execute(
            """
            SELECT sender_id, text FROM messages
            WHERE sender_id IN (SELECT value FROM json_each(?)) AND at >= ? AND at < ?
                AND text != '' AND NOT forwarded
            """,
            (json.dumps(list(sender_ids)), since, until),
        )

    def set_classes(self, chat_id: int, classes: Iterable[tuple[int, MessageClass]]) -> None:
        rows = ((kind, chat_id, message_id) for message_id, kind in classes)
        self._db.executemany("UPDATE messages SET class = ? WHERE chat_id = ? AND id = ?", rows)

    def class_of(self, chat_id: int, message_id: int) -> MessageClass | None:
        query = "SELECT class FROM messages WHERE chat_id = ? AND id = ?"
        row = self._db.execute(query, (chat_id, message_id)).fetchone()
        return row[0] if row else None

    def clear_classes(self) -> None:
        self._db.execute("UPDATE messages SET class = NULL WHERE class IS NOT NULL")

    def tally(self, window: Window, seen_by: int | None = None) -> list[Tally]:
        """The window's messages, service messages aside, against the watermarks known at `seen_by`.

        What was sent after that pull is above its watermark without being unread.
        """
        rows = self._db.execute(
            f"""
            SELECT chat_id, topic_id, sender_id, class, count(*), sum(length(text)), sum(text = ''),
                total(outgoing IS NOT 1 AND NOT deleted AND (never_opened OR id > read_up_to)
                    AND (:seen_by IS NULL OR at <= :seen_by))
            FROM messages LEFT JOIN ({LATEST}) USING (chat_id, topic_id)
            WHERE chat_id IN (SELECT id FROM chats) AND at >= :since AND at < :until AND NOT service
            GROUP BY chat_id, topic_id, sender_id, class
            """,
            {"since": window.since, "until": window.until, "seen_by": seen_by},
        )
        return [Tally(RoomKey(*row[:2]), row[2], row[3], row[4], row[5], row[6], int(row[7])) for row in rows]

    def answered(self) -> set[tuple[int, int]]:
        """The messages, as chat id and message id, that the owner replied or reacted to.

        An export of a single group does not say who the owner is. There, any person's reply or reaction counts.
        """
        rows = self._db.execute(
            """
            WITH owner AS (SELECT id FROM senders WHERE kind = 'owner')
            SELECT chat_id, reply_to FROM messages
            WHERE reply_to IS NOT NULL AND class = 'human'
                AND coalesce(outgoing, sender_id IN owner OR NOT EXISTS (SELECT * FROM owner))
            UNION
            SELECT chat_id, id FROM messages
            WHERE reactions IS NOT NULL AND coalesce(owner_reacted, NOT EXISTS (SELECT * FROM owner))
            """
        )
        return set(rows)


def _message(row: tuple[Any, ...]) -> Message:
    *head, service, forwarded, outgoing, silent, mentioned, edited_at, media, reactions, owner_reacted, deleted = row
    flags = (bool(service), bool(forwarded), flag(outgoing), flag(silent), flag(mentioned))
    reacted = (json.loads(reactions) if reactions else {}, flag(owner_reacted))
    return Message._make((*head, *flags, edited_at, media, *reacted, bool(deleted)))
