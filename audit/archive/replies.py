"""What was said in reply to messages."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import SenderKind


class Reply(NamedTuple):
    at: int
    kind: SenderKind
    text: str


class ReplyStore(Store):
    def to(self, messages: Iterable[tuple[int, int]]) -> list[Reply]:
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
