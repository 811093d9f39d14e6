"""Finding the card that an owner means."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from audit.archive.store import Store
from audit.model.history import Scope
from audit.model.time import Window

_IN_SCOPE = """
    chat_id IN (SELECT value FROM json_each(:chats))
    AND (:rooms IS NULL OR json_array(chat_id, topic_id) IN (SELECT value FROM json_each(:rooms)))
    AND at >= :since AND at < :until
"""


class Hit(NamedTuple):
    """The newest matching card of a condition, and how many of its cards match."""

    at: int
    chat_id: int
    message_id: int
    part: int
    cards: int


class CardSearch(Store):
    def holding(self, words: Sequence[str], scope: Scope, window: Window) -> list[Hit]:
        """The cards that hold all of these words, in any case."""
        folded = [word.casefold() for word in words]

        def holds(text: str) -> bool:
            return all(map(text.casefold().__contains__, folded))

        self._db.create_function("holds", 1, holds)
        return self._hits("holds(text)", scope, window)

    def framed_critical(self, scope: Scope, window: Window) -> list[Hit]:
        return self._hits("claimed = 'critical'", scope, window)

    def of_condition(self, condition: str, scope: Scope, window: Window) -> list[Hit]:
        return self._hits("condition = :condition", scope, window, condition=condition)

    def _hits(self, where: str, scope: Scope, window: Window, **values: str) -> list[Hit]:
        """One hit for each condition, newest first."""
        passed_over = "status IS 'resolved' AND claimed = 'routine'"  # a plain recovery is not the card in question
        rooms = scope.rooms and json.dumps(list(scope.rooms))
        rows = self._db.execute(
            f"""
            SELECT at, chat_id, message_id, part, count(*), max(iif({passed_over}, -1, at))
            FROM cards JOIN wordings ON wordings.id = wording_id
            WHERE {_IN_SCOPE} AND {where} GROUP BY coalesce(condition, wording_id) ORDER BY at DESC, message_id DESC
            """,
            {"chats": json.dumps(list(scope.chats)), "rooms": rooms, "since": window.since, "until": window.until}
            | values,
        )
        return [Hit(*row[:-1]) for row in rows]
