"""From the encoder's states and a card's words to votes for each grade.

Products here use einsum: `@` would wake the BLAS library's threads, which cost more than these small sums.
"""

from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from audit.judge import lexical
from audit.judge.tokens import Lines, TokenWindow
from audit.model.cards import Trait

Floats = NDArray[np.float32]

TRAITS: tuple[Trait | None, ...] = (None, "silence", "chatter")
# The head's outputs for each piece: how much it weighs, its votes for the grades, and its votes for the traits.
WEIGHT, GRADE_VOTES, TRAIT_VOTES = 0, slice(1, 5), slice(5, 8)
_SHORT = 150
"""The word pieces of a card whose length does not yet count."""


class Votes(NamedTuple):
    """What the two models make of a card, before calibration. Votes are in the order of GRADES."""

    encoder_votes: Floats
    lexical_votes: Floats
    line: int
    trait: Trait | None
    gist: Floats
    """The pieces' states, each by its weight."""
    length: float = 0.0
    """The logarithm of how many times as long as a short card it is."""


class Heads:
    """The small part of our weights that is applied outside the encoder's graph."""

    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as file:
            self._marks, self._head, self._head_bias, self._words, self._words_bias, self._rarity = (
                file.get_tensor(name).astype(np.float32)
                for name in ("marks", "head.weight", "head.bias", "lexical.weight", "lexical.bias", "lexical.rarity")
            )

    def marked(self, window: TokenWindow) -> Floats:
        """What the marks add to each piece's word vector."""
        added = np.zeros((len(window.ids), self._marks.shape[1]), np.float32)
        rows = window.marks.any(axis=1)
        added[rows] = np.einsum("pm,mw->pw", window.marks[rows], self._marks)
        return added

    def votes(self, lines: Lines, line_of_piece: NDArray[np.int64], states: Floats) -> Votes:
        """The pieces of all windows share one unit of weight.

        So more healthy text adds nothing to the votes, while a few pieces of one bad line can take nearly all of it.
        """
        weights = softmax(np.einsum("pw,w->p", states, self._head[WEIGHT]))
        gist = np.einsum("p,pw->w", weights, states)
        votes = np.einsum("w,ow->o", gist, self._head) + self._head_bias
        in_text = line_of_piece >= 0
        return Votes(
            encoder_votes=votes[GRADE_VOTES],
            lexical_votes=self._lexical_votes(lines),
            line=int(np.bincount(line_of_piece[in_text], weights[in_text], minlength=1).argmax()),
            trait=TRAITS[votes[TRAIT_VOTES].argmax()],
            gist=gist,
            length=log(max(len(states) / _SHORT, 1)),
        )

    def worst_worded(self, lines: Lines) -> int:
        """The line whose words, whatever surrounds them, speak most for `act`."""
        written = (index for index, line in enumerate(lines) if line.text)
        return max(written, key=lambda index: softmax(self._lexical_votes((lines[index],)))[0])

    def _lexical_votes(self, lines: Lines) -> Floats:
        found = lexical.buckets(lines)
        values = lexical.weighted(found, self._rarity)
        votes: Floats = np.einsum("b,bg->g", values, self._words[found]) + self._words_bias
        return votes


def softmax(votes: Floats) -> Floats:
    raised: Floats = np.exp(votes - votes.max())
    return raised / np.float32(raised.sum())
