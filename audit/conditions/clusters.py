"""Average-linkage clustering in which some clusters exist already and some pairs must stay apart."""

from collections.abc import Sequence

import numpy as np

from audit.conditions.likeness import Likeness

ALIKE = 0.45
"""Two clusters join if their wordings score this much on average."""


def cluster(likeness: Likeness, settled: Sequence[int], leeway: Sequence[float]) -> list[int]:
    """A cluster number for every wording.

    `settled` numbers the clusters of the first wordings from 0 up. These keep their numbers and never join one
    another, which is what keeps a condition's id stable.
    """
    old = max(settled, default=-1) + 1
    labels = np.array([*settled, *range(old, old + len(likeness.score) - len(settled))])
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
    score, rivalry = (members @ pairs @ members.T for pairs in likeness)
    sizes = members.sum(axis=1)
    free = np.arange(old, len(sizes))

    leeway_of = np.zeros(len(sizes))
    leeway_of[old:] = leeway
    for strays_only in (False, True):
        while len(movers := free[sizes[free] == 1] if strays_only else free):
            # A cluster may only move into an earlier one, unless it is a stray; one that has moved has size 0.
            allowed = sizes > 1 if strays_only else (sizes > 0) & (np.arange(len(sizes)) < movers[:, None])
            mean = score[movers] / np.outer(sizes[movers], np.maximum(sizes, 1))
            mean += strays_only * leeway_of[movers, None]
            mean[~allowed | (rivalry[movers] > 0)] = -np.inf
            row, target = divmod(int(mean.argmax()), len(sizes))
            if mean[row, target] < ALIKE:
                break
            mover = movers[row]
            for sums in (score, rivalry):
                sums[target] += sums[mover]
                sums[:, target] += sums[:, mover]
            sizes[target] += sizes[mover]
            sizes[mover] = 0
            labels[labels == mover] = target
            free = free[free != mover]
    return [int(label) for label in labels]
