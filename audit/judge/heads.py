"""From the encoder's states and a window's words to calibrated chances, and from those to a reading."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from audit.judge import lexical
from audit.judge.tokens import Passage
from audit.model.cards import GRADES, Grade, Reading, Trait

Floats = NDArray[np.float32]

TRAITS: tuple[Trait | None, ...] = (None, "silence", "chatter")
# The head's outputs for each piece: how much it weighs, its votes for the grades, and its votes for the traits.
WEIGHT, GRADE_VOTES, TRAIT_VOTES = 0, slice(1, 5), slice(5, 8)


class Votes(NamedTuple):
    """What the two models make of one window, before calibration. Votes are in the order of GRADES."""

    encoder_votes: Floats
    lexical_votes: Floats
    line: int
    trait: Trait | None


@dataclass(frozen=True, slots=True)
class Calibration:
    encoder_weight: float
    lexical_weight: float
    act_from: float
    """The chance of `act` from which it is the grade, even if another is likelier: missing one is the worst error."""
    act_doubt: float
    """The chance of `act` from which it stays plausible for a card that would otherwise be put aside as harmless."""
    act_sure: float
    """The chance of `act` from which nothing else is plausible."""
    other_doubt: float
    """The chance from which any other grade stays plausible."""

    def chances(self, evidence: Votes) -> Floats:
        return softmax(self.encoder_weight * evidence.encoder_votes + self.lexical_weight * evidence.lexical_votes)

    def reading(self, evidence: Votes) -> Reading:
        chance = dict(zip(GRADES, self.chances(evidence).tolist(), strict=True))
        rival = max(GRADES[1:], key=chance.__getitem__)
        grade: Grade = "act" if chance["act"] >= self.act_from else rival
        plausible = {grade}
        if chance["act"] < self.act_sure:
            plausible |= {rival, *(other for other in GRADES[1:] if chance[other] >= self.other_doubt)}
        if grade != "watch" and chance["act"] >= self.act_doubt:
            plausible.add("act")
        return Reading(grade, round(chance[grade], 3), frozenset(plausible), evidence.line, evidence.trait)


class Heads:
    """The small part of our weights that is applied outside the encoder's graph."""

    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as file:
            self.calibration = Calibration(**json.loads(file.metadata()["calibration"]))
            self.marks, self._head, self._head_bias, self._words, self._words_bias, self._rarity = (
                file.get_tensor(name).astype(np.float32)
                for name in ("marks", "head.weight", "head.bias", "lexical.weight", "lexical.bias", "lexical.rarity")
            )

    def evidence(self, window: Passage, states: Floats) -> Votes:
        outputs = states @ self._head.T + self._head_bias
        # A few pieces can take nearly all the weight, which is how one bad line outvotes a healthy report.
        weights = softmax(outputs[:, WEIGHT])
        votes = weights @ outputs
        found = lexical.buckets(window.text)
        return Votes(
            encoder_votes=votes[GRADE_VOTES],
            lexical_votes=lexical.weighted(found, self._rarity) @ self._words[found] + self._words_bias,
            line=int(np.bincount(window.lines[1:-1], weights[1:-1], minlength=1).argmax()),
            trait=TRAITS[votes[TRAIT_VOTES].argmax()],
        )


def softmax(votes: Floats) -> Floats:
    raised: Floats = np.exp(votes - votes.max())
    return raised / np.float32(raised.sum())
