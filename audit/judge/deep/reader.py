"""Reads a card with the language model, and has the head grade the states that it ends in."""

import os
from pathlib import Path

import numpy as np

from audit.judge import ModelUnavailable
from audit.judge.deep.cache import DeepCache
from audit.judge.deep.head import Features, Head, pooled
from audit.judge.deep.network import Network
from audit.judge.deep.prompt import Prompt, Stretch
from audit.model.cards import Reading

_THREADS = min(os.cpu_count() or 1, 8)


class Extractor:
    """The language model, which turns each stretch of a body into features."""

    def __init__(self, cache: DeepCache, threads: int = _THREADS) -> None:
        try:
            self._prompt = Prompt(cache.vocabulary)
            self._network = Network(cache.checkpoint, cache.words, cache.layers, self._prompt.instruction, threads)
        # onnxruntime's errors share no base class.
        except Exception as error:
            raise ModelUnavailable(
                f"The deep reader's model could not be loaded: {error}. It needs 2 GB of free memory. "
                f"If that is there, delete {cache.folder}, and it is set up afresh."
            ) from error

    def features(self, body: str) -> list[Features]:
        return [self._features(stretch) for stretch in self._prompt.stretches(body)]

    def _features(self, stretch: Stretch) -> Features:
        states = self._network.states(np.concatenate([stretch.ids, self._prompt.question]))
        return pooled(states, stretch.lines)


class DeepReader:
    def __init__(self, cache: DeepCache, head: Path) -> None:
        self._extractor, self._head = Extractor(cache), Head.load(head)

    def read(self, body: str, first: Reading) -> Reading:
        """It depends only on the body, and on the small model's reading of that body."""
        return self._head.reading(self._extractor.features(body), first)
