"""Messages: storing them, and the questions that the audit asks of them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from audit.archive.store import Store, flag
from audit.archive.watermarks import LATEST
from audit.model.history import UNKNOWN_TOPIC, Message, MessageClass, Origin, RoomKey, Watermark
from audit.model.time import MINUTE, Window

_SLOT = 15 * MINUTE
"""Every time zone's offset is a multiple of this, so no slot straddles a local hour."""
_MARK_DELETED = "UPDATE messages SET deleted = 1, class = NULL WHERE NOT deleted AND chat_id = ?"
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


class Arrivals(NamedTuple):
    at: int
    kind: MessageClass
    messages: int


class Bubble(NamedTuple):
    room: RoomKey
    text: str
    """As it was sent, with no secret masked."""
    times: int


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
        return self._value("SELECT class FROM messages WHERE chat_id = ? AND id = ?", chat_id, message_id)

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

    def count(self, chat_id: int) -> int:
        """A chat's messages, service messages aside."""
        query = "SELECT count(*) FROM messages WHERE chat_id = ? AND NOT service"
        return int(self._db.execute(query, (chat_id,)).fetchone()[0])

    def newest_id(self, chat_id: int, sent_by: int, default: int = 0) -> int:
        """Of the messages sent up to a moment. Ids from before an upgrade can be negative."""
        query = "SELECT id FROM messages WHERE chat_id = ? AND at <= ? ORDER BY at DESC, id DESC LIMIT 1"
        return next((id for (id,) in self._db.execute(query, (chat_id, sent_by))), default)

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

    def unprompted_progress(self, window: Window, within: int) -> dict[int, list[Bubble]]:
        """By sender, commonest first, the bubbles that no person's message in the room came so many seconds before."""
        rows = self._db.execute(
            """
            SELECT sender_id, chat_id, topic_id, text, count(*) FROM messages AS bubble
            WHERE class = 'progress' AND text != '' AND at >= ? AND at < ? AND NOT EXISTS (
                SELECT 1 FROM messages WHERE (chat_id, topic_id, class) = (bubble.chat_id, bubble.topic_id, 'human')
                    AND at BETWEEN bubble.at - ? AND bubble.at
            )
            GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC
            """,
            (window.since, window.until, within),
        )
        bubbles = defaultdict(list)
        for sender_id, chat_id, topic_id, text, times in rows:
            bubbles[sender_id].append(Bubble(RoomKey(chat_id, topic_id), text, times))
        return dict(bubbles)


def _message(row: tuple[Any, ...]) -> Message:
    *head, service, forwarded, outgoing, silent, mentioned, edited_at, media, reactions, owner_reacted, deleted = row
    flags = (bool(service), bool(forwarded), flag(outgoing), flag(silent), flag(mentioned))
    reacted = (json.loads(reactions) if reactions else {}, flag(owner_reacted))
    return Message._make((*head, *flags, edited_at, media, *reacted, bool(deleted)))
