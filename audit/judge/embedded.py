"""The default judge: a small multilingual encoder, tuned on labelled cards, that runs on the owner's CPU."""

import hashlib
import os
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from audit.judge import CALIBRATION, LIKENESS, WEIGHTS, base
from audit.judge.cache import ModelCache
from audit.judge.calibration import Calibration
from audit.judge.encoder import Encoder
from audit.judge.heads import Floats, Heads, Votes
from audit.judge.tokens import Lines, Tokenizer
from audit.model.cards import GRADES, Reading
from audit.progress import Progress

Input = TypeVar("Input", bound=Hashable)
Output = TypeVar("Output")

_THREADS = min(os.cpu_count() or 1, 4)
_EMBEDDED_PIECES = 128
"""The base model was trained on no more than this."""
_REMEMBERED = 50_000
_REPORT_LINES = 4
_NOTHING_TO_READ = Reading("fyi", 1 / len(GRADES), frozenset(GRADES), danger=1 / len(GRADES))


class EmbeddedJudge:
    """Loads nothing until it is asked to read. Raises ModelUnavailable then if the base model cannot be had."""

    def __init__(
        self,
        model_dir: Path | None = None,
        progress: Progress | None = None,
        *,
        weights: Path = WEIGHTS,
        calibration: Path = CALIBRATION,
    ) -> None:
        self._cache = ModelCache(model_dir, progress or Progress())
        self._weights, self._calibration_file = weights, calibration
        self._readings: dict[bytes, Reading] = {}

    def prepare(self) -> None:
        """Fetches and builds whatever is missing or damaged, so that no later call needs the network."""
        self._cache.vocabulary()
        self._cache.words()
        self._cache.encoder(self._weights)
        self._cache.encoder(LIKENESS)
        self._cache.probe()

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        """One reading for each body, which depends on that body alone. Equal inputs are read once."""
        if len(self._readings) > _REMEMBERED:
            self._readings.clear()
        inputs = [self._tokenizer.lines(body) for body in bodies]
        keys = [hashlib.blake2s(ascii(lines).encode()).digest() for lines in inputs]
        unread = {key: lines for key, lines in zip(keys, inputs, strict=True) if key not in self._readings}
        if unread:
            read = partial(_read, self._weigh, self._heads, self._calibration)
            self._readings.update(zip(unread, _each(read, list(unread.values())), strict=True))
        return [self._readings[key] for key in keys]

    def weigh(self, bodies: Sequence[str]) -> list[Votes | None]:
        """The uncalibrated votes in each body; None in an empty one."""
        return _each(self._weigh, [self._tokenizer.lines(body) for body in bodies])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, close for texts about the same fault or report."""
        vectors = _each(partial(_embed, self._tokenizer, self._likeness), texts) if texts else []
        return np.array(vectors, np.float32).reshape(-1, base.WIDTH)

    @cached_property
    def _weigh(self) -> Callable[[Lines], Votes | None]:
        return partial(_weigh, self._tokenizer, self._tuned, self._heads)

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.load(self._calibration_file)

    @cached_property
    def _heads(self) -> Heads:
        return Heads(self._weights)

    @cached_property
    def _tuned(self) -> Encoder:
        return Encoder(self._cache, self._weights)

    @cached_property
    def _likeness(self) -> Encoder:
        return Encoder(self._cache, LIKENESS)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        # Everything is built at first use, so that the owner can then delete the download.
        self.prepare()
        return Tokenizer(self._cache.vocabulary())


def _each(work: Callable[[Input], Output], inputs: Sequence[Input]) -> list[Output]:
    distinct = list(dict.fromkeys(inputs))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        results = dict(zip(distinct, pool.map(work, distinct), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    return [results[one] for one in inputs]


def _read(weigh: Callable[[Lines], Votes | None], heads: Heads, calibration: Calibration, lines: Lines) -> Reading:
    """A healthy report can drown one bad line, so its two likeliest lines are also read alone."""
    if not (votes := weigh(lines)):
        return _NOTHING_TO_READ
    whole = calibration.reading(votes)
    if whole.plausible == {"act"} or sum(bool(line.text) for line in lines) < _REPORT_LINES:
        return whole
    alone = {index: weigh((lines[index],)) for index in {votes.line, heads.worst_worded(lines)}}
    return calibration.reading(votes, (found._replace(line=index) for index, found in alone.items() if found))


def _weigh(tokenizer: Tokenizer, encoder: Encoder, heads: Heads, lines: Lines) -> Votes | None:
    windows = list(tokenizer.windows(lines))
    if not windows:
        return None
    states = np.concatenate([encoder.states(window.ids, heads.marked(window)) for window in windows])
    return heads.votes(lines, np.concatenate([window.lines for window in windows]), states)


def _embed(tokenizer: Tokenizer, encoder: Encoder, text: str) -> Floats:
    mean: Floats = encoder.states(tokenizer.ids(text, _EMBEDDED_PIECES)).mean(axis=0)
    return mean / np.linalg.norm(mean)
