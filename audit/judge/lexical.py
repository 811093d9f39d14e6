"""Hashed words, word pairs and word fragments: the features of the linear model that seconds the encoder."""

import re
from collections.abc import Iterator
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from audit.judge import numbers

BUCKETS = 2**17
_WORD = re.compile(r"\w+|[^\w\s.,:;()'\"-]")


def buckets(text: str) -> NDArray[np.int64]:
    """The distinct features of a window's text."""
    found = {crc32(term.encode()) % BUCKETS for line in text.splitlines() for term in _terms(line)}
    return np.array(sorted(found), np.int64)


def weighted(found: NDArray[np.int64], rarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """The value of each feature: rare ones count more, and the whole has unit length."""
    values = rarity[found]
    return values / np.float32(np.linalg.norm(values) or 1)


def _terms(line: str) -> Iterator[str]:
    for number in reversed(list(numbers.find(line))):
        line = f"{line[: number.start]} {number.word()} {line[number.end :]}"
    words = _WORD.findall(line)
    yield from words
    yield from map(" ".join, pairwise(words))
    for word in filter(str.isalpha, words):
        # Chinese and Japanese have no spaces, and their words are about two characters long.
        size = 2 if word[0] >= "\u3000" else 4
        padded = f"<{word}>"
        yield from (f"#{padded[start : start + size]}" for start in range(len(padded) - size + 1))
