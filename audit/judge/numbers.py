"""How large the numbers in a line are. Word pieces hide that: to them, 81% and 99% are near synonyms."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_AMOUNTS = (0, 1e-9, 1, 1.5, 2.5, 4, 7, 12, 20, 26, 31, 49, 72, 100, 200, 400, 500, 600, 1e3, 1e4, 1e5)
_PERCENTS = (0, 1e-9, 0.2, 0.7, 2, 5, 10, 18, 30, 50, 65, 77, 85, 90, 95, 97, 99, 99.6, 100, 100.5)
FEATURES = len(_AMOUNTS) + len(_PERCENTS)

_ROUND_AMOUNTS = (0, 1, 1.5, 2, 3, 4, 7, 12, 20, 26, 31, 49, 72, 100, 200, 400, 600, 1000, 3000, 10_000, 100_000)
_ROUND_PERCENTS = (0, 0.1, 0.4, 1, 3, 7, 12, 25, 40, 55, 70, 80, 88, 92, 96, 98, 99, 99.9, 100, 120)
_CODES = frozenset({127, 137, *range(400, 405), 408, 409, 413, 422, 429, *range(500, 505), 529})
"""Exit and HTTP statuses whose exact value says what went wrong."""

_DIGITS = r"\d{1,3}(?:[,. ]\d{3}){1,4}(?!\d)(?:[.,]\d{1,2}(?!\d))?|\d{1,15}(?:[.,]\d{1,15})?"
_NUMBER = re.compile(rf"(?<![a-z\d])(?<![a-z]-)(?<!\d:)(?P<digits>{_DIGITS})(?!:?\d)(?P<percent> ?(?:%|percent))?")
_OUT_OF = re.compile(
    r" ?(?P<unit>[^\W\d]*) ?(?:/| (?:out of|of|von|de|sur|su|di|van|av|z|из|з|dari) )(?:the |its |our )?"
    rf" ?[$€£]?(?P<digits>{_DIGITS}) ?(?P<whole_unit>[^\W\d]*)"
)
_BYTES = {f"{prefix}{suffix}": 1000**power for power, prefix in enumerate("kmgt") for suffix in ("b", "ib", "i")}


class Size(NamedTuple):
    """How many steps a number reaches as an amount and as a percentage; 0 where it is not one."""

    amount: int
    percent: int

    def features(self) -> NDArray[np.float32]:
        """A 1 for every step that the number reaches, so that near numbers look alike."""
        reached = np.arange(len(_AMOUNTS)) < self.amount, np.arange(len(_PERCENTS)) < self.percent
        return np.concatenate(reached, dtype=np.float32)

    def word(self) -> str:
        """One word for all numbers of about this size."""
        return f"percent{self.percent}" if self.percent else f"amount{self.amount}"


class Number(NamedTuple):
    start: int
    end: int
    amount: float | None
    percent: float | None
    """As written, or worked out from "3 of 40"."""

    def size(self) -> Size:
        amount, percent = (-1 if value is None else value for value in (self.amount, self.percent))
        return Size(bisect_right(_AMOUNTS, amount), bisect_right(_PERCENTS, percent))

    def rounded(self) -> str:
        """The round number that stands for all of its size."""
        if self.amount is None:
            return f"{_ROUND_PERCENTS[self.size().percent - 1]}%"
        if self.amount in _CODES:
            return f"{self.amount:.0f}"
        return str(_ROUND_AMOUNTS[bisect_right(_ROUND_AMOUNTS, self.amount) - 1] or (0.5 if self.amount else 0))


class Rounded(NamedTuple):
    """A line whose numbers are round. Repeats of a card that differ by a little are then one input to the model."""

    text: str
    sizes: tuple[tuple[int, int, Size], ...]
    """Where each number starts and ends in the text, and its size before rounding."""


def rounded(line: str) -> Rounded:
    text, done, sizes = "", 0, []
    for number in find(line):
        text += line[done : number.start]
        digits, done = number.rounded(), number.end
        sizes.append((len(text), len(text) + len(digits), number.size()))
        text += digits
    return Rounded(text + line[done:], tuple(sizes))


def find(line: str) -> Iterator[Number]:
    """The numbers in a lower-case line, but for clock times and those in names such as web-03."""
    for match in _NUMBER.finditer(line):
        value = _value(match["digits"])
        if match["percent"]:
            yield Number(*match.span(), None, value)
        else:
            yield Number(*match.span(), value, _share(value, _OUT_OF.match(line, match.end())))


def _share(part: float, out_of: re.Match[str] | None) -> float | None:
    if not out_of or not (whole := _value(out_of["digits"])):
        return None
    if out_of["unit"] in _BYTES and out_of["whole_unit"] in _BYTES:
        whole *= _BYTES[out_of["whole_unit"]] / _BYTES[out_of["unit"]]
    return 100 * part / whole


def _value(digits: str) -> float:
    """Reads 1,204.5 and 1.204,5 alike: a last group of three digits is thousands, unless the number starts with 0."""
    *groups, last = re.split(r"[,. ]", digits)
    if groups and (len(last) != 3 or groups[0] == "0"):
        return float(f"{''.join(groups)}.{last}")
    return float("".join(groups) + last)
