"""Chats, their topics and members, and how much of each the archive holds."""

from collections.abc import Iterable
from dataclasses import astuple

from audit.archive.store import Store
from audit.model.history import Chat, Reach, RoomKey, Topic


class ChatStore(Store):
    def put(self, chat: Chat) -> None:
        """Store or update a chat. What a pull saw is not replaced by an import."""
        self._db.execute(
            """
            INSERT INTO chats (id, title, kind, has_topics, origin, username, migrated_to, active_at, imported)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 OR ?5 = 'export')
            ON CONFLICT DO UPDATE SET
                title = excluded.title, kind = excluded.kind, has_topics = excluded.has_topics,
                origin = excluded.origin, username = excluded.username, migrated_to = excluded.migrated_to,
                active_at = excluded.active_at, imported = imported OR excluded.imported
            WHERE excluded.origin = 'account' OR origin != 'account'
            """,
            astuple(chat),
        )

    def all(self) -> dict[int, Chat]:
        rows = self._db.execute(
            """
            SELECT id, title, kind, has_topics, origin, username, migrated_to, active_at, imported
            FROM chats ORDER BY title
            """
        )
        return {
            row[0]: Chat(row[0], row[1], row[2], bool(row[3]), row[4], row[5], row[6], row[7], bool(row[8]))
            for row in rows
        }

    def set_reach(self, chat_id: int, reach: Reach) -> None:
        self._db.execute(
            "UPDATE chats SET reach_since = ?, reach_until = ?, problem = ? WHERE id = ?", (*astuple(reach), chat_id)
        )

    def reach(self) -> dict[int, Reach]:
        rows = self._db.execute("SELECT id, reach_since, reach_until, problem FROM chats")
        return {chat_id: Reach(*reach) for chat_id, *reach in rows}

    def put_topics(self, topics: Iterable[Topic], *, replace: bool = True) -> None:
        verb = "REPLACE" if replace else "INSERT OR IGNORE"
        self._db.executemany(f"{verb} INTO topics VALUES (?, ?, ?, ?, ?, ?)", map(astuple, topics))

    def topics(self) -> dict[RoomKey, Topic]:
        rows = self._db.execute("SELECT * FROM topics ORDER BY chat_id, id")
        return {RoomKey(row[0], row[1]): Topic(row[0], row[1], row[2], *map(bool, row[3:])) for row in rows}

    def set_members(self, chat_id: int, sender_ids: Iterable[int]) -> None:
        self._db.execute("DELETE FROM members WHERE chat_id = ?", (chat_id,))
        self._db.executemany("INSERT OR IGNORE INTO members VALUES (?, ?)", ((chat_id, id) for id in sender_ids))

    def members(self, chat_id: int) -> set[int]:
        return {id for (id,) in self._db.execute("SELECT sender_id FROM members WHERE chat_id = ?", (chat_id,))}
