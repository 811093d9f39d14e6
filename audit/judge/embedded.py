"""The default judge: a small multilingual encoder, tuned on labelled cards, that runs on the owner's CPU."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from audit.judge import LIKENESS, WEIGHTS, base
from audit.judge.cache import ModelCache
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


class _Encoder(NamedTuple):
    tokenizer: Tokenizer
    words: NDArray[np.float16]
    session: onnxruntime.InferenceSession

    def states(self, ids: NDArray[np.int64], extra: Floats | float = 0) -> Floats:
        states: Floats = self.session.run(None, {"words": (self.words[ids].astype(np.float32) + extra)[None]})[0][0]
        return states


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

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        """One reading for each body, which depends on that body alone."""
        return [_worst(list(map(self._heads.calibration.reading, windows))) for windows in self.weigh(bodies)]

    def weigh(self, bodies: Sequence[str]) -> list[list[Votes]]:
        """The uncalibrated evidence in each window of each body."""
        return _each(partial(_weigh, self._tuned, self._heads), bodies) if bodies else []

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, close for texts about the same fault or report."""
        vectors = _each(partial(_embed, self._likeness), texts) if texts else []
        return np.array(vectors, np.float32).reshape(-1, base.WIDTH)

    @cached_property
    def _heads(self) -> Heads:
        return Heads(self._weights)

    @cached_property
    def _tuned(self) -> _Encoder:
        return self._load(self._weights)

    @cached_property
    def _likeness(self) -> _Encoder:
        return self._load(LIKENESS)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._store.vocabulary())

    def _load(self, weights: Path) -> _Encoder:
        self.prepare()
        options = onnxruntime.SessionOptions()
        # Cards run side by side instead: one card is too little work to share between cores.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        session = onnxruntime.InferenceSession(self._store.encoder(weights), options, ["CPUExecutionProvider"])
        words = np.memmap(self._store.words(), np.float16, "r", shape=(base.PIECES, base.WIDTH))
        return _Encoder(self._tokenizer, words, session)


def _each(work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    distinct = list(dict.fromkeys(texts))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        results = dict(zip(distinct, pool.map(work, distinct), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    return [results[text] for text in texts]


def _weigh(encoder: _Encoder, heads: Heads, body: str) -> list[Votes]:
    windows = encoder.tokenizer.windows(body)
    return [heads.evidence(window, encoder.states(window.ids, window.marks @ heads.marks)) for window in windows]


def _embed(encoder: _Encoder, text: str) -> Floats:
    mean: Floats = encoder.states(encoder.tokenizer.ids(text, _EMBEDDED_PIECES)).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _worst(windows: list[Reading]) -> Reading:
    """The worst window decides, and doubt about any other window counts if it could make the card worse."""
    if not windows:
        return _NOTHING_TO_READ
    worst = max(windows, key=lambda reading: (_NEWS[reading.grade], -len(reading.plausible), reading.confidence))
    worse = {grade for reading in windows for grade in reading.plausible if _NEWS[grade] > _NEWS[worst.grade]}
    return replace(worst, plausible=worst.plausible | worse)
