"""The default judge: a small multilingual encoder, tuned on labelled cards, that runs on the owner's CPU."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from audit.judge import LIKENESS, WEIGHTS, base
from audit.judge.cache import ModelCache
from audit.judge.encoder import Encoder
from audit.judge.heads import Floats, Heads, Votes
from audit.judge.tokens import Tokenizer
from audit.model.cards import GRADES, Grade, Reading
from audit.progress import Progress

T = TypeVar("T")

_THREADS = min(os.cpu_count() or 1, 4)
_EMBEDDED_PIECES = 128
"""The base model was trained on no more than this."""

# Between the windows of a long card, a recovery is more news than routine.
_NEWS: dict[Grade, int] = {"act": 3, "watch": 2, "resolved": 1, "fyi": 0}
_NOTHING_TO_READ = Reading("fyi", 1 / len(GRADES), frozenset(GRADES))


class EmbeddedJudge:
    """Loads nothing until it is asked to read. Raises ModelUnavailable then if the base model cannot be had."""

    def __init__(
        self, model_dir: Path | None = None, progress: Progress | None = None, *, weights: Path = WEIGHTS
    ) -> None:
        self._store = ModelCache(model_dir, progress or Progress())
        self._weights = weights

    def prepare(self) -> None:
        """Fetches and builds whatever is missing, so that no later call needs the network."""
        self._store.vocabulary()
        self._store.words()
        self._store.encoder(self._weights)
        self._store.encoder(LIKENESS)
        self._store.probe()

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        """One reading for each body, which depends on that body alone."""
        return [_worst(list(map(self._heads.calibration.reading, windows))) for windows in self.weigh(bodies)]

    def weigh(self, bodies: Sequence[str]) -> list[list[Votes]]:
        """The uncalibrated evidence in each window of each body."""
        return _each(partial(_weigh, self._tokenizer, self._tuned, self._heads), bodies) if bodies else []

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, close for texts about the same fault or report."""
        vectors = _each(partial(_embed, self._tokenizer, self._likeness), texts) if texts else []
        return np.array(vectors, np.float32).reshape(-1, base.WIDTH)

    @cached_property
    def _heads(self) -> Heads:
        return Heads(self._weights)

    @cached_property
    def _tuned(self) -> Encoder:
        return Encoder(self._store, self._weights)

    @cached_property
    def _likeness(self) -> Encoder:
        return Encoder(self._store, LIKENESS)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        self.prepare()
        return Tokenizer(self._store.vocabulary())


def _each(work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    distinct = list(dict.fromkeys(texts))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        results = dict(zip(distinct, pool.map(work, distinct), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    return [results[text] for text in texts]


def _weigh(tokenizer: Tokenizer, encoder: Encoder, heads: Heads, body: str) -> list[Votes]:
    windows = tokenizer.windows(body)
    return [heads.evidence(window, encoder.states(window.ids, window.marks @ heads.marks)) for window in windows]


def _embed(tokenizer: Tokenizer, encoder: Encoder, text: str) -> Floats:
    mean: Floats = encoder.states(tokenizer.ids(text, _EMBEDDED_PIECES)).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _worst(windows: list[Reading]) -> Reading:
    """The worst window decides, and doubt about any other window counts if it could make the card worse."""
    if not windows:
        return _NOTHING_TO_READ
    worst = max(windows, key=lambda reading: (_NEWS[reading.grade], -len(reading.plausible), reading.confidence))
    worse = {grade for reading in windows for grade in reading.plausible if _NEWS[grade] > _NEWS[worst.grade]}
    return replace(worst, plausible=worst.plausible | worse)
