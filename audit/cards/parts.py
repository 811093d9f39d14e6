"""Joining the parts of a card that was too long for one message."""

import re
from collections.abc import Iterable, Sequence

from audit.cards.notices import read_notices
from audit.model.history import Message

_MARKER = re.compile(r"\s\((\d{1,3})/(\d{1,3})\)\Z")
_MARKED_SECONDS = 120
_UNMARKED_SECONDS = 3
_NEARLY_FULL = range(3500, 4097)
"""Some senders mark nothing, and simply go on once a message nears Telegram's limit."""


def group_parts(messages: Iterable[Message]) -> list[list[Message]]:
    """Messages in their order, with each later part moved to the first."""
    groups: list[list[Message]] = []
    latest: dict[tuple[int, int], list[Message]] = {}
    for message in messages:
        stream = (message.topic_id, message.sender_id)
        group = latest.get(stream)
        if group and _continues(group[-1], message):
            group.append(message)
        else:
            groups.append([message])
            latest[stream] = groups[-1]
    return groups


def joined_text(parts: Sequence[Message]) -> str:
    if len(parts) == 1:
        return parts[0].text
    return "\n".join(_MARKER.sub("", part.text.rstrip()) for part in parts)


def _continues(previous: Message, message: Message) -> bool:
    waited = message.at - previous.at
    if waited > _MARKED_SECONDS:
        return False
    before = _place(previous)
    if before is None:
        follows = waited <= _UNMARKED_SECONDS and len(previous.text) in _NEARLY_FULL
        return follows and read_notices(message.text)[0].format is None  # a known format opens a card of its own
    after = _place(message)
    return after is not None and after[1] == before[1] and after[0] > before[0]


def _place(message: Message) -> tuple[int, int] | None:
    found = _MARKER.search(message.text[-16:].rstrip())
    return (int(found[1]), int(found[2])) if found else None
