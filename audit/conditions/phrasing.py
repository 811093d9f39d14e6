"""The words that a job keeps using.

Two of its reports may share few, as each has news of its own. Over several reports the news averages out, and what is
left tells one job from the next.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import hypot, log1p
from typing import NamedTuple

from audit.conditions.specimens import stems_of
from audit.model.cards import Wording

_BACKGROUND, _SAMPLE = 300, 24
_AKIN = 0.3
"""The cosine from which two phrasings are one job's."""
_ONE_TEMPLATE = 0.4
"""Wordings that share this much on average would have been grouped already, unless they name different things."""


class Phrasing(NamedTuple):
    weights: Mapping[str, float]
    """By stem, the mean over some wordings."""
    length: float

    def kinship(self, other: "Phrasing") -> float:
        """0 unless they seem to be one job's."""
        shared = sum(self.weights[stem] * other.weights[stem] for stem in self.weights.keys() & other.weights.keys())
        cosine = shared / (self.length * other.length or 1)
        return cosine if cosine >= _AKIN and shared < _ONE_TEMPLATE else 0


class Lexicon:
    """One sender's wordings, which show what words are rare. It reads none of them until it is asked."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._background = _spread(wordings, _BACKGROUND)

    def phrasing(self, wordings: Sequence[Wording]) -> Phrasing:
        sample = _spread(wordings, _SAMPLE)
        mean: dict[str, float] = defaultdict(float)
        for wording in sample:
            rarities = {stem: self._rarity(stem) for stem in stems_of(wording.template)}
            whole = hypot(*rarities.values()) * len(sample)
            for stem, rarity in rarities.items():
                mean[stem] += rarity / whole
        return Phrasing(mean, hypot(*mean.values()))

    def _rarity(self, stem: str) -> float:
        return log1p((len(self._background) + 5) / (self._holders[stem] + 1))

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(stem for wording in self._background for stem in stems_of(wording.template))


def _spread(wordings: Sequence[Wording], most: int) -> Sequence[Wording]:
    return wordings[:: len(wordings) // most + 1]
