"""A body's wording: the template that is left once figures, times and ids are taken out.

Numbers that name something stay: `web-01`, an address, an HTTP status. So does zero, because "0 failed" and
"2 failed" are different news.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from audit.cards.slots import NUMBER, Slot, find_slots
from audit.model.time import DAY, HOUR, MINUTE

STATE, SPAN, COUNT = "‹n›", "‹span›", "‹count›"
"""The numeric slots: a measured figure, elapsed time, and a counter of repeats. Only the first is state."""
SLOT = re.compile(r"‹\w+›")
"""Any masked part of a template."""

_MARKS = {"time": "‹time›", "id": "‹id›", "bracket": "<"}
_SECONDS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}
_DURATION_PART = re.compile(rf"({NUMBER}) ?([dhms])")
_URL_ID = re.compile(r"(?<=[^/]/)[\w-]*\d[\w-]*(?![\w.])")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")


class Worded(NamedTuple):
    template: str
    figures: list[float]
    """The values of the numeric slots, in order."""
    occurrence: int | None


def word(body: str) -> Worded:
    pieces: list[str] = []
    figures: list[float] = []
    occurrence = None
    at = 0
    for kind, start, end in _slots(body):
        written = body[start:end]
        if kind == "figure":
            if written == "0":
                continue
            mark = STATE
            figures.append(_value(written))
        elif kind == "span":
            mark = SPAN
            figures.append(_seconds(written))
        elif kind == "count":
            mark = COUNT
            figures.append(count := int(written.lower().rstrip("stndrh")))
            occurrence = count if occurrence is None else occurrence
        else:
            mark = _MARKS.get(kind) or _URL_ID.sub("‹id›", re.split("[?#‹]", written)[0])
        pieces += body[at:start], mark
        at = end
    return Worded("".join(pieces) + body[at:], figures, occurrence)


@lru_cache(maxsize=4096)
def state_slots(template: str) -> tuple[int, ...]:
    """Which of a card's figures are state, as opposed to elapsed time or a counter."""
    slots = re.findall(f"{STATE}|{SPAN}|{COUNT}", template)
    return tuple(index for index, slot in enumerate(slots) if slot == STATE)


def written_figure(body: str, slot: int) -> str:
    """A figure as the card wrote it, with its sign of currency and its unit."""
    numeric = [
        (start, end)
        for kind, start, end in _slots(body)
        if kind in ("span", "count") or (kind == "figure" and body[start:end] != "0")
    ]
    start, end = numeric[slot]
    unit = re.match(r" ?(?:%|°[CF]?|[KMGT]i?B\b|ms\b|days?\b)|[a-zA-Z]{1,3}\b", body[end:])
    return body[start - (body[start - 1 : start] in tuple("$€£¥")) : end + (unit.end() if unit else 0)]


def _slots(body: str) -> tuple[Slot, ...]:
    """Most cards differ from an earlier one only in their digits, and need not be searched again."""
    return _slots_of_shape(body.encode(errors="replace").translate(_DIGITS_TO_ZERO))


@lru_cache(maxsize=8192)
def _slots_of_shape(shape: bytes) -> tuple[Slot, ...]:
    return tuple(find_slots(shape.decode()))


def _value(number: str) -> float:
    """Read 1,840 and 1.840,5 alike. A lone separator is a decimal point unless it is a comma before three digits."""
    if number.isdecimal():
        return float(number)
    number = "".join(number.replace("'", "").split())
    if "," not in number and number.count(".") < 2:
        return float(number)
    *whole, last = re.split("[.,]", number)
    grouped = len(last) == 3 and not ("," in number and "." in number)
    return float("".join(whole) + ("" if grouped else ".") + last)


def _seconds(duration: str) -> float:
    return sum(_value(number) * _SECONDS[unit] for number, unit in _DURATION_PART.findall(duration.casefold()))
