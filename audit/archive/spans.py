"""The runs of message ids that earlier pulls hold whole."""

from typing import NamedTuple

from audit.archive.store import Store


class Span(NamedTuple):
    """Every message with an id from `low` to `high` is held, and those below are older than `since`."""

    low: int
    high: int
    since: int

    def holds(self, message_id: int) -> bool:
        return self.low <= message_id <= self.high


class SpanStore(Store):
    def of_chat(self, chat_id: int) -> list[Span]:
        """Newest first."""
        rows = self._db.execute("SELECT low, high, since FROM spans WHERE chat_id = ? ORDER BY high DESC", (chat_id,))
        return list(map(Span._make, rows))

    def add(self, chat_id: int, span: Span) -> Span:
        """Record a span, and return what it came to once joined with those that it touches."""
        touched = self._db.execute(
            "DELETE FROM spans WHERE chat_id = ? AND low <= ? AND high >= ? RETURNING low, high, since",
            (chat_id, span.high + 1, span.low - 1),
        )
        lows, highs, sinces = zip(span, *touched, strict=True)
        joined = Span(min(lows), max(highs), min(sinces))
        self._db.execute("INSERT INTO spans VALUES (?, ?, ?, ?)", (chat_id, *joined))
        return joined

    def clear(self, chat_id: int) -> None:
        self._db.execute("DELETE FROM spans WHERE chat_id = ?", (chat_id,))
