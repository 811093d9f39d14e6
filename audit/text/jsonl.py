"""JSON lines, in and out."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from audit.errors import AuditError
from audit.text.files import decode, read_text, standard_input

_SEPARATOR = re.compile(r"(?:[\s,\ufeff]+|```[a-zA-Z]*)*+")
"""Between objects: white space, commas, the marks of files that were joined, and the code fence of an agent's reply."""
_MOST_PROBLEMS = 10


class Line(NamedTuple):
    place: str
    """Where to find it, such as `line 3`."""
    record: dict[str, Any]


def read_input(path: Path) -> tuple[str, str]:
    """A file's text and what to call it. `-` is standard input."""
    if str(path) == "-":
        return decode(standard_input(), "standard input"), "standard input"
    return read_text(path), str(path)


def read_lines(text: str, name: str, list_key: str, respell: Callable[[str], str] = str) -> list[Line]:
    """The objects of a file. They may be indented, in one array, or under `list_key` as `--json` prints them.

    Every key goes through `respell`.
    """
    lines, problems = [], []
    for number, value in _values(text, name, respell):
        if isinstance(value, dict) and value.keys() >= {"format", list_key}:
            value = value[list_key]
        items = enumerate(value, 1) if isinstance(value, list) else [(0, value)]
        for position, item in items:
            place = f"line {number}, item {position}" if position else f"line {number}"
            if isinstance(item, dict):
                lines.append(Line(place, item))
            else:
                problems.append(f"{place}: it must be a JSON object, in braces.")
    refuse(name, problems)
    return lines


def _values(text: str, name: str, respell: Callable[[str], str]) -> Iterator[tuple[int, Any]]:
    parse = json.JSONDecoder(object_pairs_hook=lambda pairs: _without_repeats(pairs, respell)).raw_decode
    number, start, end = 1, 0, 0
    while (gap := _SEPARATOR.match(text, end)) and gap.end() < len(text):
        number += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = parse(text, start)
        except json.JSONDecodeError as error:
            spot = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            refuse(name, [f"line {number}: it is not JSON ({spot}). {_fix_for(error)}"])
        except RecursionError:
            refuse(name, [f"line {number}: it is nested too deeply."])
        except ValueError as error:
            refuse(name, [f"line {number}: {error}"])
        yield number, value


def _fix_for(error: json.JSONDecodeError) -> str:
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return "The file is cut short: copy it again, or complete that line."
    return "Write one object to a line and nothing else, with straight quotes and no comma before a } or ]."


def _without_repeats(pairs: list[tuple[str, Any]], respell: Callable[[str], str]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for written, value in pairs:
        key = respell(written)
        if record.get(key) not in (None, "", value):
            raise ValueError(f"`{key}` is given twice. Keep one.")
        record[key] = value
    return record


def refuse(name: str, problems: Sequence[str]) -> None:
    """Raise if there is any problem, naming as many as fit on a screen."""
    if problems:
        more = [f"and {len(problems) - _MOST_PROBLEMS:,} more."] if len(problems) > _MOST_PROBLEMS else []
        raise AuditError("\n  ".join([f"Nothing was taken from {name}:", *problems[:_MOST_PROBLEMS], *more]))


def whole(text: str) -> str:
    """JSON can spell half of an emoji, which no database or tokenizer takes."""
    return text.encode(errors="replace").decode()


def as_lines(records: Iterable[object]) -> str:
    """ASCII only, so that no card can send a control code to the terminal."""
    return "".join(f"{json.dumps(record)}\n" for record in records)
