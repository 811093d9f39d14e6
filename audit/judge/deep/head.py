"""Turns the language model's states into a reading. These few figures are all of the deep reader that is fitted."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from audit.judge.deep.graph import Floats
from audit.model.cards import DEEP, GRADES, SEVERITY, Grade, Reading

_TENSORS = ("grades", "bias", "line")


class Features(NamedTuple):
    """What the head sees of one stretch of a card."""

    whole: Floats
    """The state at the question's end, its mean over the question, and its mean over the stretch."""
    lines: NDArray[np.int64]
    """The indexes in the body of the stretch's lines."""
    by_line: Floats


def pooled(states: Floats, lines: NDArray[np.int64]) -> Features:
    """`lines` has the line of each of the card's tokens. The question's tokens follow those."""
    card, question = states[: len(lines)], states[len(lines) :]
    distinct = np.unique(lines)
    by_line = np.array([card[lines == line].mean(axis=0) for line in distinct])
    return Features(np.concatenate([question[-1], question.mean(axis=0), card.mean(axis=0)]), distinct, by_line)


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


@dataclass(frozen=True, slots=True)
class Head:
    """Two linear maps: from a stretch to the chances of the grades, and from a line to how much it decides."""

    grades: Floats
    bias: Floats
    line: Floats
    cutoffs: Cutoffs

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            grades, bias, line = map(file.get_tensor, _TENSORS)
            return cls(grades, bias, line, Cutoffs(**json.loads(file.metadata()["cutoffs"])))

    def save(self, path: Path) -> None:
        tensors = {name: getattr(self, name) for name in _TENSORS}
        save_file(tensors, path, {"cutoffs": json.dumps(asdict(self.cutoffs))})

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
        reading = self.cutoffs.reading(self._chances(stretch))
        deciding = 0 if reading.plausible == {"fyi"} else (stretch.by_line @ self.line).argmax()
        return replace(reading, line=int(stretch.lines[deciding]))

    def _chances(self, stretch: Features) -> Floats:
        votes = self.grades @ stretch.whole + self.bias
        raised: Floats = np.exp(votes - votes.max())
        return raised / np.float32(raised.sum())
