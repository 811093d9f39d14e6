"""Hashed words, word pairs and word fragments: the features of the linear model that seconds the encoder."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from audit.judge.numbers import Rounded

BUCKETS = 2**17
_WORD = re.compile(r"\w+|[^\w\s.,:;()'\"-]")


def buckets(lines: Iterable[Rounded]) -> NDArray[np.int64]:
    """The distinct features of a card."""
    found = {crc32(term.encode()) % BUCKETS for line in lines for term in _terms(line)}
    return np.array(sorted(found), np.int64)


def weighted(found: NDArray[np.int64], rarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """The value of each feature: rare ones count more, and the whole has unit length."""
    values = rarity[found]
    return values / np.float32(np.linalg.norm(values) or 1)


def _terms(line: Rounded) -> Iterator[str]:
    text = line.text
    for start, end, size in reversed(line.sizes):
        text = f"{text[:start]} {size.word()} {text[end:]}"
    words = _WORD.findall(text)
    yield from words
    yield from map(" ".join, pairwise(words))
    for word in filter(str.isalpha, words):
        # Chinese and Japanese have no spaces, and their words are about two characters long.
        width = 2 if word[0] >= "\u3000" else 4
        padded = f"<{word}>"
        yield from (f"#{padded[start : start + width]}" for start in range(len(padded) - width + 1))
