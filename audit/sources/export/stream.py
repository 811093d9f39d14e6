"""Walking a JSON file of any size, one value at a time, within limits on size and nesting."""

import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

DEEPEST = 100
LARGEST_VALUE_MB = 4

# What an export can hold and the parser would stop at.
_FLAW = re.compile(
    rb"""
      (?P<sound> \\\\ | \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w )
    | \\x (?P<control>[01][0-9A-F])                       # Desktop escapes a control code as C does,
    | (?P<separator>\\u202[89]) \x80[\xa8\xa9]             # and leaves two stray bytes after a line separator
    | \\u[dD][89a-fA-F]\w\w | \xed[\xa0-\xbf][\x80-\xbf]  # half an emoji, escaped or raw
    """,
    re.VERBOSE,
)
_SIGNS_OF_FLAWS = (b"\\ud", b"\\uD", b"\\x", b"\\u202", b"\xed")
_LONGEST_ESCAPE = 12

Event = tuple[str, Any]


class PastLimit(Exception):
    """The message completes the sentence "The file ..."."""


class Stream:
    """Whoever is handed a value's first event must pass it to one of these methods before asking for the next."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._value_began = 0
        self.position = 0
        self.exhausted = False
        self._events: Iterator[Event] = ijson.basic_parse(self, use_float=True)

    def read(self, size: int) -> bytes:
        """The parser reads through here, so that one endless value is stopped before it fills the memory."""
        data = bytearray(self._take(size))
        self.exhausted = size > 0 and not data
        while _may_be_cut(data[-_LONGEST_ESCAPE:]) and (more := self._take(_LONGEST_ESCAPE)):
            data += more
        return _FLAW.sub(_mended, bytes(data)) if any(sign in data for sign in _SIGNS_OF_FLAWS) else bytes(data)

    def _take(self, size: int) -> bytes:
        if self.position - self._value_began > LARGEST_VALUE_MB * 2**20:
            raise PastLimit(f"holds a message or value of more than {LARGEST_VALUE_MB} MB")
        data = self._file.read(size)
        self.position += len(data)
        return data

    def document(self) -> Iterator[tuple[str, Event]]:
        """The members of the top-level object. Anything after it is an error."""
        yield from self.members(next(self._events))
        next(self._events, None)

    def members(self, first: Event) -> Iterator[tuple[str, Event]]:
        """Each key of an object, with the first event of its value. Any other kind of value has none."""
        if first[0] != "start_map":
            self.skip(first)
            return
        while (event := self._next())[0] != "end_map":
            yield event[1], self._next()

    def items(self, first: Event) -> Iterator[Event]:
        """The first event of each item of an array. Any other kind of value has none."""
        if first[0] != "start_array":
            self.skip(first)
            return
        while (event := self._next())[0] != "end_array":
            yield event

    def value(self, first: Event, depth: int = 1) -> Any:
        kind, scalar = first
        if kind == "start_map":
            _check(depth)
            members: dict[str, Any] = {}
            for kind, key in self._events:
                if kind == "end_map":
                    return members
                members[key] = self.value(next(self._events), depth + 1)
        elif kind == "start_array":
            _check(depth)
            items: list[Any] = []
            for event in self._events:
                if event[0] == "end_array":
                    return items
                items.append(self.value(event, depth + 1))
        return scalar

    def skip(self, first: Event) -> None:
        kind, depth = first[0], 0
        while depth := depth + kind.startswith("start_") - kind.startswith("end_"):
            _check(depth)
            kind = self._next()[0]

    def _next(self) -> Event:
        self._value_began = self.position
        return next(self._events)


def _mended(flaw: re.Match[bytes]) -> bytes:
    return b"\\u00" + flaw["control"] if flaw["control"] else flaw["sound"] or flaw["separator"] or b"?"


def _may_be_cut(tail: bytearray) -> bool:
    return b"\\" in tail or b"\xed" in tail[-2:]


def _check(depth: int) -> None:
    if depth > DEEPEST:
        raise PastLimit(f"is nested more than {DEEPEST} levels deep")
