"""Message classes: which of a chat's messages are cards, and what the rest are."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from audit.cards import formats
from audit.cards.formats.forum_audit import BOT_SIGNATURE
from audit.cards.notices import read_notices
from audit.cards.parts import group_parts, joined_text
from audit.cards.wording import word
from audit.home.config import Config
from audit.model.cards import Notice
from audit.model.history import Chat, Message, MessageClass
from audit.model.time import HOUR, MINUTE

CONTEXT = HOUR
"""How far on either side of a message its class can depend on its neighbours."""


class Classed(NamedTuple):
    parts: list[Message]
    kind: MessageClass
    notices: Sequence[Notice] = ()


@dataclass(slots=True)
class _Turn:
    """A person spoke in a room, and a machine may be about to answer."""

    at: int
    addressed: bool
    to: int | None = None
    """Whom they replied to, if they mentioned nobody. What anyone else says is no answer."""
    answered_by: int | None = None


class Classifier:
    """Classes one stretch of one chat. `authors` has, by id, the sender of each message that another replies to."""

    def __init__(self, chat: Chat, machines: Collection[int], authors: Mapping[int, int], config: Config) -> None:
        self._chat = chat
        self._machines = machines
        self._authors = authors
        self._config = config
        self._turns: dict[int, _Turn] = {}
        self._agents: set[int] = set()
        self._last_body: dict[tuple[int, int], str] = {}
        self._restarts: dict[int, list[int]] = defaultdict(list)

    def run(self, messages: Sequence[Message]) -> Iterator[Classed]:
        for message in messages:
            if formats.is_restart(message.text):
                self._restarts[message.sender_id].append(message.at)
        for parts in group_parts(messages):
            first = parts[0]
            if first.service:
                yield Classed(parts, "service")
            elif first.sender_id in self._machines:
                yield self._machine(parts)
            else:
                asks = first.text.startswith("/") or any(sign in first.text for sign in "?？@")
                addressed = asks or first.reply_to is not None or self._chat.kind == "bot"
                to = None if "@" in first.text else self._authors.get(first.reply_to or 0)
                self._turns[first.topic_id] = _Turn(first.at, addressed, None if to == first.sender_id else to)
                yield Classed(parts, "human")

    def _machine(self, parts: list[Message]) -> Classed:
        first, text = parts[0], joined_text(parts).strip()
        if self._chat.kind == "bot" and all(part.text.endswith(BOT_SIGNATURE) for part in parts):
            return Classed(parts, "conversation")  # our own bot, in the only chat that it writes to
        turn = self._turns.get(first.topic_id)
        if turn and first.at - turn.at > self._config.thresholds.answer_minutes * MINUTE:
            turn = None
        if not text or (formats.is_restart(text) and not self._in_crash_loop(first)):
            return Classed(parts, "progress")
        if formats.is_progress(text) or (turn and formats.is_tool_failure(text)):
            self._agents.add(first.sender_id)
            if turn and turn.answered_by is None:
                turn.at = first.at  # the answer is still being worked on
            return Classed(parts, "progress")
        notices = read_notices(text, self._config.markers)
        if self._answers_person(first, notices[0], turn):
            self._agents.add(first.sender_id)
            if turn:
                turn.at, turn.answered_by = first.at, first.sender_id
            return Classed(parts, "conversation")
        self._last_body[first.topic_id, first.sender_id] = notices[0].body
        return Classed(parts, "card", notices)

    def _answers_person(self, message: Message, notice: Notice, turn: _Turn | None) -> bool:
        """In doubt it is a card: an answer graded by mistake costs less than an alarm that is never graded."""
        if notice.job or "Command Approval Required" in notice.text:
            return False
        if (author := self._authors.get(message.reply_to or 0)) and author not in self._machines:
            return True
        if turn is None or turn.to not in (None, message.sender_id) or notice.format or notice.claimed != "routine":
            return False
        if turn.answered_by is not None:
            return turn.answered_by == message.sender_id and message.at - turn.at <= 10
        previous = self._last_body.get((message.topic_id, message.sender_id))
        repeats = previous is not None and word(previous).template == word(notice.body).template
        return (turn.addressed or message.sender_id in self._agents) and not repeats

    def _in_crash_loop(self, message: Message) -> bool:
        times = self._restarts[message.sender_id]
        nearby = bisect_right(times, message.at + HOUR // 2) - bisect_left(times, message.at - HOUR // 2)
        return nearby >= self._config.thresholds.crash_loop_restarts_per_hour
