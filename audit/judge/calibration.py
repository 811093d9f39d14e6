"""From a card's votes to a chance for each grade, and from those to a reading."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from audit.judge.heads import Floats, Votes, softmax
from audit.model.cards import GRADES, Grade, Reading

_FAULTY_LINE = 0.85
"""The chance of `act` or `watch` from which a line that was read alone has a say in its card's reading."""
_ALARMING_LINE = 0.9
"""The chance of `act` from which such a line shows that its card's alarm is not down to length."""
_LINE_SAY = 1 / 4
"""How much say. The rest stays with the whole card, which may show that the line is news or history."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """Where a chance becomes a grade, and where it stops being plausible."""

    act_from: float
    """The chance of `act` from which it is the grade, even if another is likelier: missing one is the worst error."""
    act_doubt: float
    """The chance of `act` from which it stays plausible for a card that would otherwise be put aside as harmless."""
    act_sure: float
    """The chance of `act` from which nothing else is plausible."""
    other_doubt: float
    """The chance from which any other grade stays plausible."""

    def settle(self, chance: dict[Grade, float]) -> tuple[Grade, frozenset[Grade]]:
        """The grade, and all that are plausible."""
        rival = max(GRADES[1:], key=chance.__getitem__)
        grade: Grade = "act" if chance["act"] >= self.act_from else rival
        plausible = {grade}
        if chance["act"] < self.act_sure:
            plausible |= {rival, *(other for other in GRADES[1:] if chance[other] >= self.other_doubt)}
        if grade != "watch" and chance["act"] >= self.act_doubt:
            plausible.add("act")
        return grade, frozenset(plausible)


@dataclass(frozen=True, slots=True)
class Calibration:
    doubt: Doubt
    encoder_weight: float
    lexical_weight: float
    length_weight: float
    """What length takes from `act`. The encoder looks for the worst words, and a long card has more to choose from."""
    bias: Floats
    gist_weights: Floats
    """For each grade, a correction to the encoder's vote, which was learnt from written cards alone."""

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_bytes())
        arrays = {name: np.array(saved[name], np.float32) for name in ("bias", "gist_weights")}
        return cls(**saved | arrays | {"doubt": Doubt(**saved["doubt"])})

    def save(self, path: Path) -> None:
        fields = (f' "{name}": {json.dumps(value, default=_rounded)}' for name, value in asdict(self).items())
        path.write_text("{\n" + ",\n".join(fields) + "\n}\n", "utf-8")

    def chances(self, votes: Votes) -> Floats:
        blend = self.encoder_weight * votes.encoder_votes + self.lexical_weight * votes.lexical_votes
        blend[0] -= self.length_weight * votes.length
        return softmax(blend + self.bias + np.einsum("gw,w->g", self.gist_weights, votes.gist))

    def reading(self, votes: Votes, suspects: Iterable[Votes] = ()) -> Reading:
        """`suspects` are the votes of some of the card's lines, each read alone. They can only raise it."""
        chances, line = self.chances(votes), votes.line
        alone = {it.line: self.chances(it) for it in suspects}
        if worse := [index for index, it in alone.items() if it[0] > chances[0] and it[:2].sum() >= _FAULTY_LINE]:
            line = max(worse, key=lambda index: alone[index][0])
            whole = self.chances(votes._replace(length=0)) if alone[line][0] >= _ALARMING_LINE else chances
            chances = _towards(whole, alone[line])
        chance = dict(zip(GRADES, chances.tolist(), strict=True))
        grade, plausible = self.doubt.settle(chance)
        return Reading(grade, round(chance[grade], 3), plausible, line, votes.trait, round(chance["act"], 3))


def _towards(chances: Floats, others: Floats) -> Floats:
    moved: Floats = chances ** (1 - _LINE_SAY) * others**_LINE_SAY
    return moved / np.float32(moved.sum())


def _rounded(array: Floats) -> object:
    return array.astype(float).round(4).tolist()
