"""An entry's words, wherever the export put them: text, caption, rich blocks, poll or checklist."""

from collections.abc import Iterable, Mapping
from typing import Any

from audit.text.phrases import task

# The keys that hold words, in reading order. Others hold tags (`type`, `content`), styles, links and file names.
_WORDS = (
    *("title", "question", "author", "text", "source", "formula", "description", "block", "blocks"),
    *("items", "answers", "articles", "rows", "cells", "buttons", "caption", "credit"),
)
_TICKED = {"checked": True, "unchecked": False}


def text_of(entry: Mapping[str, Any]) -> str:
    own = _flatten(entry.get("rich_message")) or _flatten(entry.get("text")) or _flatten(entry.get("text_entities"))
    return _lines((own, _flatten(entry.get("poll")), _flatten(entry.get("todo_list"))))


def _flatten(node: Any) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return "".join(map(_flatten, node))
    if isinstance(node, dict):
        words = _lines(_field(key, node[key]) for key in _WORDS if key in node)
        return task(words, _TICKED.get(str(node.get("task_state"))))
    return ""


def _field(key: str, value: Any) -> str:
    """The pieces of a text run together, cells share a line, and the items of any other list take a line each."""
    if key == "text" or not isinstance(value, list):
        return _flatten(value)
    return " | ".join(map(_flatten, value)) if key == "cells" else _lines(map(_flatten, value))


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))
