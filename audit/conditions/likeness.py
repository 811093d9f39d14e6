"""How alike the wordings of one source are, pair by pair.

A score starts as the cosine of two meanings, and each further piece of evidence adds to it or takes from it. The
weights are round numbers, chosen on the tuning sets of `benchmarks/grouping`.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.conditions.names import Names, names_in, proper_nouns
from audit.conditions.specimens import Specimen

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

SHARED_WORDS = 0.8
SHARED_NAME = 0.05
OTHER_PROPER_NOUNS = 0.5
SAME_FRAME = 1.0
SAME_OUTAGE = 0.5
BOTH_REPORTS = 0.15
"""Reports on one subject share less than faults do, because their content is new each time."""
REPORTS_OF_ONE_JOB = 0.4
FAULT_AND_REPORT = 0.15
FAULT_AND_REPORT_ALIKE = 1.0
"""Where few words differ, as in "0 failed" and "2 failed", those few are the news."""
BOILERPLATE = 1.0
"""Two faults look alike merely for opening with their bot's fixed words. This takes that back."""
TWO_TEMPLATES = 0.2
_LONGEST_OPENING = 16


class Likeness(NamedTuple):
    score: Floats
    rivalry: Floats
    """1 where two wordings name different things of a kind, -1 where they name the same things, else 0."""


def compare(specimens: Sequence[Specimen], vectors: Floats) -> Likeness:
    fault, normal, recovery = np.array([it.tone for it in specimens], np.float32).T
    reports, clash = np.outer(normal, normal), _both_ways(fault, normal)
    trouble = np.outer(fault, fault) + clash
    repeats = np.array([it.repeats for it in specimens])
    words = _word_overlap([it.stems for it in specimens])
    opening = _shared_opening([it.frame for it in specimens])
    frame = _equal([it.frame for it in specimens])
    outage = _equal([it.outage for it in specimens])
    rivals, namesakes = _compare_names(names_in(specimens))
    nouns = _incidence(proper_nouns(specimens))
    strangers = np.outer(nouns.any(axis=1), nouns.any(axis=1)) & (nouns @ nouns.T == 0)

    score = vectors @ vectors.T + SHARED_WORDS * words + SHARED_NAME * namesakes
    score += SAME_FRAME * frame + SAME_OUTAGE * outage
    score += (REPORTS_OF_ONE_JOB if specimens[0].wording.source.job else BOTH_REPORTS) * reports
    score -= OTHER_PROPER_NOUNS * strangers * (1 - reports)
    score -= ~(frame | outage) * (
        (FAULT_AND_REPORT + FAULT_AND_REPORT_ALIKE * words**2) * clash
        + BOILERPLATE * opening * trouble
        + TWO_TEMPLATES * np.outer(repeats, repeats) * np.outer(1 - recovery, 1 - recovery)
    )
    # A report in free words mentions another host every day, and is the same report.
    templated = frame | (opening > 0.25) | (words > 0.5) | np.outer(repeats, repeats)
    rivals &= templated | (reports < 0.25)
    return Likeness(score, np.where(rivals, 1, -1 * namesakes).astype(np.float32))


def _word_overlap(stems: Sequence[Collection[str]]) -> Floats:
    """The cosine of the wordings' words, with rare words weighing most."""
    holds = _incidence(stems)
    weighted = holds * np.log1p((len(stems) + 5) / (holds.sum(axis=0) + 1))
    weighted /= np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-6)
    overlap: Floats = weighted @ weighted.T
    return overlap


def _shared_opening(frames: Sequence[Sequence[str]]) -> Floats:
    """How much of the shorter of two wordings is an opening that both have. One or two words are chance."""
    shared = np.zeros((len(frames), len(frames)), np.float32)
    for length in range(3, _LONGEST_OPENING):
        shared[_equal([frame[:length] if len(frame) >= length else None for frame in frames])] = length
    lengths = np.array([max(len(frame), 1) for frame in frames], np.float32)
    share: Floats = shared / np.minimum.outer(lengths, lengths)
    return share


def _compare_names(names: Sequence[Names]) -> tuple[Flags, Flags]:
    """Which pairs each name a thing that the other lacks, of one kind; and which name a thing in common."""
    differ, agree = np.zeros((2, len(names), len(names)), bool)
    holders = defaultdict(list)
    for row, named in enumerate(names):
        for kind in named:
            holders[kind].append(row)
    for kind, rows in holders.items():
        if len(rows) > 1:
            holds = _incidence([names[row][kind] for row in rows])
            shared = holds @ holds.T
            differ[np.ix_(rows, rows)] |= shared < np.minimum.outer(shared.diagonal(), shared.diagonal())
            agree[np.ix_(rows, rows)] |= shared > 0
    return differ, agree


def _incidence(sets: Sequence[Collection[str]]) -> Floats:
    """A row for each set and a column for each item, with 1 where the set holds the item."""
    columns = {item: column for column, item in enumerate(sorted(set().union(*sets)))}
    holds = np.zeros((len(sets), len(columns)), np.float32)
    for row, items in enumerate(sets):
        holds[row, [columns[item] for item in items]] = 1
    return holds


def _equal(keys: Sequence[Hashable]) -> Flags:
    """Which pairs have the same key. An empty key equals no other."""
    first: dict[Hashable, int] = {}
    numbers = np.array([first.setdefault(key, row) if key else row for row, key in enumerate(keys)])
    equal: Flags = numbers[:, None] == numbers
    return equal


def _both_ways(one: Floats, other: Floats) -> Floats:
    return np.outer(one, other) + np.outer(other, one)
