"""Messages that Telegram Desktop could not export. Only their ids are known, kept by chat in the table `state`."""

from collections.abc import Collection

from audit.archive.messages import MessageStore
from audit.archive.state import StateStore
from audit.archive.store import Store
from audit.model.time import END_OF_TIME, Window

_BEYOND_ANY_ID = END_OF_TIME


class UnexportedStore(Store):
    def add(self, chat_id: int, message_ids: Collection[int]) -> None:
        if message_ids:
            self._put(chat_id, sorted({*self._ids(chat_id), *message_ids}))

    def count(self, chat_id: int, window: Window) -> int:
        """Those that may lie in a period, to judge by their neighbours, and that no import or pull has made good."""
        if not (ids := self._ids(chat_id)):
            return 0
        after = self._value("SELECT min(id) FROM messages WHERE chat_id = ? AND at >= ?", chat_id, window.until)
        before = self._last_before(chat_id, window.since)
        return sum(before < id < (after or _BEYOND_ANY_ID) and not self._is_settled(chat_id, id) for id in ids)

    def erase(self, chat_id: int, before: int) -> None:
        """Call it while the messages that are to go are still there."""
        if ids := self._ids(chat_id):
            last = _BEYOND_ANY_ID if before == END_OF_TIME else self._last_before(chat_id, before)
            self._put(chat_id, [id for id in ids if id > last])

    def _last_before(self, chat_id: int, at: int) -> int:
        return MessageStore(self._db).newest_id(chat_id, at - 1, default=-_BEYOND_ANY_ID)

    def _is_settled(self, chat_id: int, message_id: int) -> bool:
        query = """
            SELECT 1 FROM messages WHERE chat_id = ?1 AND id = ?2
            UNION SELECT 1 FROM spans WHERE chat_id = ?1 AND ?2 BETWEEN low AND high
        """
        return bool(self._value(query, chat_id, message_id))

    def _ids(self, chat_id: int) -> list[int]:
        return StateStore(self._db).get(f"unexported {chat_id}") or []

    def _put(self, chat_id: int, message_ids: list[int]) -> None:
        StateStore(self._db).put(f"unexported {chat_id}", message_ids)
