"""Turns a body into what the encoder reads: windows of word pieces, each with its line and the size of its number."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from audit.judge import numbers

WINDOW = 256
"""The most pieces that are read together. A longer card is read in several windows."""

MARKS = 1 + numbers.FEATURES
"""Per piece: whether it starts a line, then the size of the number that it is part of."""

_START, _END, _UNKNOWN = 0, 2, 3

# What changes between repeats of a card and says nothing about its grade. Each stand-in is a single word piece.
_NOISE = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in [
        (r"[\ud800-\udfff\ufe0f*`]", ""),
        (r"https?://\S+", "url"),
        (r"\b(?:\d{4}-\d\d-\d\d[t ])?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:z|\+\d\d:?\d\d)?(?!\d)", "10:00"),
        (r"\b\d{4}[-/.]\d\d[-/.]\d\d\b|\b\d\d[/.]\d\d[/.]\d{4}\b", "2018"),
        (r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b", "ip"),
        (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}\b", "id"),
        (r"([^\w\s])\1{2,}", r"\1"),
        (r"[_\s]+", " "),
    ]
]


@dataclass(frozen=True, slots=True)
class TokenWindow:
    """A stretch of a body that the encoder reads at once. The arrays have one row for each piece."""

    ids: NDArray[np.int64]
    marks: NDArray[np.float32]
    lines: NDArray[np.int64]
    """The index of each piece's line in the body; -1 for the start and end tokens."""


@dataclass(frozen=True, slots=True)
class _Run:
    """A line, or as much of one as fits in a window."""

    line: int
    pieces: list[str]
    marks: NDArray[np.float32]


Lines = tuple[numbers.Rounded, ...]
"""All that the judge knows of a body. Bodies with equal lines get equal readings."""


@lru_cache(maxsize=16_384)  # a line is wanted twice in a row: for its stored key, and for the model
def plain(line: str) -> str:
    """A line without its capitals, markup, times and ids, so that neither shouting nor the clock moves a grade."""
    line = line.lower()
    for pattern, stand_in in _NOISE:
        line = pattern.sub(stand_in, line)
    return line.strip()


class Tokenizer:
    def __init__(self, model: Path) -> None:
        self._pieces = SentencePieceProcessor(model_proto=model.read_bytes())

    def ids(self, text: str, limit: int) -> NDArray[np.int64]:
        """The first pieces of a text, as the base model was trained to see them."""
        return self._ids(self._split(text.encode(errors="ignore").decode())[: limit - 2])

    def lines(self, body: str) -> Lines:
        # In the vocabulary's own normal form, a line is exactly its pieces joined, so that places in it can be marked.
        normal = (self._pieces.normalize(plain(line)).replace("▁", " ") for line in body.splitlines())
        return tuple(map(numbers.rounded, normal))

    def windows(self, lines: Lines) -> Iterator[TokenWindow]:
        """The whole body, cut between lines where it can be. An empty body has no window."""
        runs: list[_Run] = []
        for run in self._runs(lines):
            if _length(runs) + len(run.pieces) > WINDOW:
                yield self._window(runs)
                runs = []
            runs.append(run)
        if runs:
            yield self._window(runs)

    def _runs(self, lines: Lines) -> Iterator[_Run]:
        for index, line in enumerate(lines):
            pieces = self._split(line.text)
            marks = _marks(pieces, line)
            # The parts of an overlong line overlap, so that no sentence is seen only in halves.
            overlap = WINDOW // 8
            for start in range(0, max(len(pieces) - overlap, bool(pieces)), WINDOW - overlap):
                yield _Run(index, pieces[start : start + WINDOW], marks[start : start + WINDOW])

    def _window(self, runs: list[_Run]) -> TokenWindow:
        edge = np.zeros((1, MARKS), np.float32)
        return TokenWindow(
            ids=self._ids([piece for run in runs for piece in run.pieces]),
            marks=np.concatenate([edge, *(run.marks for run in runs), edge]),
            lines=np.array([-1, *(run.line for run in runs for _ in run.pieces), -1]),
        )

    def _split(self, text: str) -> list[str]:
        pieces: list[str] = self._pieces.encode(text, out_type=str)
        return pieces

    def _ids(self, pieces: list[str]) -> NDArray[np.int64]:
        # The model's vocabulary is SentencePiece's shifted by one, with the unknown piece moved from 0.
        known = (self._pieces.piece_to_id(piece) for piece in pieces)
        return np.array([_START, *(index + 1 if index else _UNKNOWN for index in known), _END])


def _length(runs: list[_Run]) -> int:
    return sum(len(run.pieces) for run in runs)


def _marks(pieces: list[str], line: numbers.Rounded) -> NDArray[np.float32]:
    marks = np.zeros((len(pieces), MARKS), np.float32)
    marks[:1, 0] = 1
    ends = list(accumulate(map(len, pieces)))
    for start, end, size in line.sizes:
        marks[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1, 1:] = size.features()
    return marks
