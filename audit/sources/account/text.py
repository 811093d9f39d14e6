"""A message's words, wherever Telegram put them: text, caption, rich blocks, poll or checklist."""

from collections.abc import Iterable
from typing import Any

from telethon import types

from audit.text.phrases import task

# The fields of rich blocks and spans that hold words, in reading order.
_WORDS = (
    *("title", "author", "text", "source", "alt", "description", "cover", "blocks"),
    *("items", "articles", "rows", "buttons", "caption", "credit"),
)


def text_of(message: Any) -> str:
    parts = [(message.rich_message and _flatten(message.rich_message)) or message.message]
    if isinstance(message.media, types.MessageMediaPoll):
        parts += [message.media.poll.question, *message.media.poll.answers]
    elif isinstance(message.media, types.MessageMediaToDo):
        done = {completion.id for completion in message.media.completions or ()}
        parts += [message.media.todo.title, *(task(_flatten(it), it.id in done) for it in message.media.todo.list)]
    return _lines(parts)


def _flatten(node: Any) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return _lines(node)
    if isinstance(node, types.TextConcat):
        return "".join(map(_flatten, node.texts))
    if isinstance(node, types.PageTableRow):
        return " | ".join(map(_flatten, node.cells))
    words = _lines(getattr(node, name, None) for name in _WORDS)
    return task(words, bool(node.checked) if getattr(node, "checkbox", None) else None)


def _lines(nodes: Iterable[Any]) -> str:
    return "\n".join(filter(None, (_flatten(node) for node in nodes if node is not None)))
