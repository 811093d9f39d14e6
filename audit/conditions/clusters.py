"""Average-linkage clustering in which some clusters exist already and some pairs must stay apart."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from audit.conditions.likeness import Likeness
from audit.conditions.specimens import Specimen

ALIKE = 0.4
"""Two clusters join if their wordings score this much on average."""
LEEWAY = 0.1
"""A lone report may fall this far short, and a recovery twice as far. A lone fault may not: it could be new."""

Numbers = NDArray[np.intp]


def cluster(likeness: Likeness, settled: Sequence[int], new: Sequence[Specimen]) -> list[int]:
    """A cluster number for every wording: first the settled ones, then the new.

    `settled` numbers the existing clusters from 0 up. These keep their numbers and never join one another, which is
    what keeps a condition's id stable.
    """
    old = max(settled, default=-1) + 1
    clusters = _Clusters(likeness, np.array([*settled, *range(old, old + len(new))]))
    numbers = np.arange(old + len(new))
    is_new = numbers >= old

    while len(movers := numbers[is_new & (clusters.sizes > 0)]):
        earlier = (numbers < movers[:, None]) & (clusters.sizes > 0)
        if not clusters.join_best(movers, earlier, ALIKE):
            break
    least = ALIKE - LEEWAY * np.array([0] * old + [_looseness(it) for it in new])
    while len(strays := numbers[is_new & (clusters.sizes == 1)]):
        if not clusters.join_best(strays, clusters.sizes > 1, least[strays, None]):
            break
    return [int(label) for label in clusters.labels]


def _looseness(specimen: Specimen) -> float:
    """A recovery always follows some fault. A report that repeats word for word is a thing of its own."""
    return 2 * specimen.tone.recovery + (0 if specimen.repeats else specimen.tone.normal)


class _Clusters:
    """Scores and rivalries, summed over the pairs of wordings between every two clusters."""

    def __init__(self, likeness: Likeness, labels: Numbers) -> None:
        members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
        self._score, self._rivalry = (members @ pairs @ members.T for pairs in likeness[:2])
        self.labels = labels
        self.sizes = members.sum(axis=1)

    def join_best(self, movers: Numbers, allowed: NDArray[np.bool_], least: float | NDArray[np.float64]) -> bool:
        """Move the mover that fits best into its cluster, if any fits. `allowed` has a column for each target."""
        margin = self._score[movers] / np.outer(self.sizes[movers], np.maximum(self.sizes, 1)) - least
        margin[~allowed | (self._rivalry[movers] > 0)] = -1
        row, target = divmod(int(margin.argmax()), len(self.sizes))
        if margin[row, target] < 0:
            return False
        mover = movers[row]
        for sums in (self._score, self._rivalry):
            sums[target] += sums[mover]
            sums[:, target] += sums[:, mover]
        self.sizes[target] += self.sizes[mover]
        self.sizes[mover] = 0
        self.labels[self.labels == mover] = target
        return True
