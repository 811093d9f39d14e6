"""Turns the language model's states into a reading. These few figures are all of the deep reader that is fitted."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from audit.judge.calibration import Doubt
from audit.judge.heads import Floats, softmax
from audit.model.cards import DEEP, GRADES, SEVERITY, Reading

_TENSORS = ("grades", "bias", "line")
_LEAST_CHANCE = 0.005
"""However sure the small model is, the deep reader can outvote it."""


class Trust(NamedTuple):
    """How much each model's votes count. They err on different cards, so together they beat either."""

    deep: float
    small: float


class Features(NamedTuple):
    """What the head sees of one stretch of a card."""

    whole: Floats
    """The state at the question's end, its mean over the question, and its mean over the stretch."""
    lines: NDArray[np.int64]
    """The indexes in the body of the stretch's lines."""
    by_line: Floats

    def summary(self, line: Floats) -> Floats:
        """`whole`, and the lines as far as each decides. A plain mean would drown one bad line in a long report."""
        return np.concatenate([self.whole, softmax(self.by_line @ line) @ self.by_line])


def pooled(states: Floats, lines: NDArray[np.int64]) -> Features:
    """`lines` has the line of each of the card's tokens. The question's tokens follow those."""
    card, question = states[: len(lines)], states[len(lines) :]
    distinct = np.unique(lines)
    by_line = np.array([card[lines == line].mean(axis=0) for line in distinct])
    return Features(np.concatenate([question[-1], question.mean(axis=0), card.mean(axis=0)]), distinct, by_line)


@dataclass(frozen=True, slots=True)
class Head:
    """Two linear maps: from a stretch to the chances of the grades, and from a line to how much it decides."""

    grades: Floats
    bias: Floats
    line: Floats
    doubt: Doubt
    trust: Trust

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            grades, bias, line = map(file.get_tensor, _TENSORS)
            doubt, trust = json.loads(file.metadata()["settings"])
        return cls(grades, bias, line, Doubt(**doubt), Trust(*trust))

    def save(self, path: Path) -> None:
        tensors = {name: getattr(self, name) for name in _TENSORS}
        save_file(tensors, path, {"settings": json.dumps([asdict(self.doubt), self.trust])})

    def reading(self, stretches: list[Features], first: Reading) -> Reading:
        """`first` is the small model's. The worst stretch decides, and doubt about any other counts if it is worse."""
        if not stretches:
            return Reading("fyi", 1 / len(GRADES), frozenset(GRADES), judge=DEEP)
        readings = [self._reading(stretch, first) for stretch in stretches]
        return max(readings, key=lambda reading: (SEVERITY[reading.grade], reading.danger)).speaking_for(readings)

    def _reading(self, stretch: Features, first: Reading) -> Reading:
        own = self.grades @ stretch.summary(self.line) + self.bias
        votes = self.trust.deep * own + self.trust.small * _votes(first)
        chance = dict(zip(GRADES, softmax(votes).tolist(), strict=True))
        grade, plausible = self.doubt.settle(chance)
        # No line decides that a card is plainly routine, so its first one stands for it.
        line = int(stretch.lines[0 if plausible == {"fyi"} else (stretch.by_line @ self.line).argmax()])
        return Reading(grade, round(chance[grade], 3), plausible, line, first.trait, round(chance["act"], 3), DEEP)


def _votes(reading: Reading) -> Floats:
    """A reading keeps the chances of its grade and of `act`. The other grades share what is left."""
    known = {"act": reading.danger, reading.grade: reading.confidence}
    rest = (1 - sum(known.values())) / (len(GRADES) - len(known))
    return np.log([max(known.get(grade, rest), _LEAST_CHANCE) for grade in GRADES], dtype=np.float32)
