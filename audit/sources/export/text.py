"""An entry's words, wherever the export put them: text, caption, rich blocks, poll or checklist."""

from collections.abc import Iterable, Mapping
from typing import Any

# The keys that hold words, in reading order. Others hold types, styles, links and file names.
_WORDS = (
    *("title", "question", "summary", "author", "text", "texts", "content", "source", "alt"),
    *("blocks", "items", "answers", "rows", "cells", "caption", "credit"),
)
_STACKED = frozenset({"blocks", "items", "answers", "rows"})
"""Lists whose items each take a line. The pieces of any other list run together."""


def text_of(entry: Mapping[str, Any]) -> str:
    own = _flatten(entry.get("rich_message")) or _flatten(entry.get("text")) or _flatten(entry.get("text_entities"))
    return _lines((own, _flatten(entry.get("poll")), _flatten(entry.get("todo_list"))))


def _flatten(node: Any) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return "".join(map(_flatten, node))
    if isinstance(node, dict):
        return _lines(_field(key, node[key]) for key in _WORDS if key in node)
    return ""


def _field(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return _flatten(value)
    # A table is either rows that have cells, or cells that are lists of cells.
    if key in ("rows", "cells") and all(isinstance(row, list) for row in value):
        return _lines(map(_row, value))
    if key == "cells":
        return _row(value)
    return _lines(map(_flatten, value)) if key in _STACKED else _flatten(value)


def _row(cells: Iterable[Any]) -> str:
    return " | ".join(map(_flatten, cells))


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))
