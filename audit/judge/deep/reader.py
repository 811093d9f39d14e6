"""Reads a card with the language model, and turns the states that it ends in into a reading."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from audit.judge import ModelUnavailable
from audit.judge.deep.cache import DeepCache
from audit.judge.deep.graph import Floats
from audit.judge.deep.network import Network
from audit.judge.deep.prompt import Prompt, Stretch
from audit.model.cards import DEEP, GRADES, SEVERITY, Grade, Reading

_THREADS = min(os.cpu_count() or 1, 8)


class Features(NamedTuple):
    """What the head sees of one stretch of a card."""

    whole: Floats
    lines: NDArray[np.int64]
    """The indexes in the body of the stretch's lines."""
    by_line: Floats


@dataclass(frozen=True, slots=True)
class Cutoffs:
    """Where chances become grades."""

    act_from: float
    """The chance of `act` from which it is the grade, even if another is likelier."""
    act_doubt: float
    """The chance of `act` from which it stays plausible."""
    other_doubt: float
    """The chance from which any other grade stays plausible."""

    def reading(self, chances: Floats) -> Reading:
        """`chances` are in the order of GRADES."""
        chance = dict(zip(GRADES, chances.tolist(), strict=True))
        rival = max(GRADES[1:], key=chance.__getitem__)
        grade: Grade = "act" if chance["act"] >= self.act_from else rival
        doubts = {it for it in GRADES if chance[it] >= (self.act_doubt if it == "act" else self.other_doubt)}
        plausible = frozenset({grade, *doubts})
        return Reading(grade, round(chance[grade], 3), plausible, danger=round(chance["act"], 4), judge=DEEP)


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


def pooled(states: Floats, lines: NDArray[np.int64]) -> Features:
    card, question = states[: len(lines)], states[len(lines) :]
    distinct = np.unique(lines)
    by_line = np.array([card[lines == line].mean(axis=0) for line in distinct])
    return Features(np.concatenate([question[-1], question.mean(axis=0)]), distinct, by_line)


class Head:
    """Two linear maps: from a stretch to the chances of the grades, and from a line to how much it decides."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self._cutoffs = Cutoffs(**json.loads(file.metadata()["cutoffs"]))
            self._grades, self._bias, self._line = map(file.get_tensor, ("grades", "bias", "line"))

    def reading(self, stretches: list[Features]) -> Reading:
        """The worst stretch decides, and doubt about any other counts if it could make the card worse."""
        if not stretches:
            return Reading("fyi", 1 / len(GRADES), frozenset(GRADES), judge=DEEP)
        readings = list(map(self._reading, stretches))
        worst = max(readings, key=lambda reading: (SEVERITY[reading.grade], reading.danger))
        worse = {grade for it in readings for grade in it.plausible if SEVERITY[grade] > SEVERITY[worst.grade]}
        return replace(worst, plausible=worst.plausible | worse)

    def _reading(self, stretch: Features) -> Reading:
        """No line decides that a card is plainly routine, so its first one stands for it."""
        reading = self._cutoffs.reading(self._chances(stretch))
        deciding = 0 if reading.plausible == {"fyi"} else (stretch.by_line @ self._line).argmax()
        return replace(reading, line=int(stretch.lines[deciding]))

    def _chances(self, stretch: Features) -> Floats:
        votes = self._grades @ stretch.whole + self._bias
        raised: Floats = np.exp(votes - votes.max())
        return raised / np.float32(raised.sum())


class DeepReader:
    def __init__(self, cache: DeepCache, head: Path) -> None:
        self._extractor, self._head = Extractor(cache), Head(head)

    def read(self, body: str) -> Reading:
        """It depends on that body alone."""
        return self._head.reading(self._extractor.features(body))
