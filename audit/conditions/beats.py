"""Schedules, as the times of cards show them. A job keeps a beat, and no two of its runs share a slot."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from audit.model.time import MINUTE

_ONE_RUN = 45
_MOST_MISSED = 4
"""A longer gap says nothing about the beat: the job was paused, or has drifted."""
_STEADY = 0.6
"""The share of gaps that must be on the beat."""
_DENSE = 0.4
"""The share of gaps that must skip no slot, where the beat is the only evidence."""
_LATEST = 20 * MINUTE
"""However long its period, a run ends about this close to its time."""


def period_of(times: Sequence[int], leeway: float) -> int | None:
    """The interval that sorted times keep, if they keep one. They may skip slots, and stray by a share of one."""
    gaps = sorted(gap for earlier, later in pairwise(times) if (gap := later - earlier) > _ONE_RUN)
    if len(gaps) < 2:
        return None
    for period in (median_low(gaps[: len(gaps) // 2]), median_low(gaps)):
        slots = [_slots(gap, period, leeway) for gap in gaps if _is_telling(gap, period)]
        if slots.count(1) >= 2 and _mostly([slot > 0 for slot in slots]):
            return period
    return None


def fill_gaps(times: Sequence[int], others: Sequence[int], period: int, leeway: float) -> bool:
    """Whether these times lie on the others' beat, in slots that the others leave empty."""
    together = sorted([*((at, True) for at in times), *((at, False) for at in others)])
    on_beat: dict[int, bool] = {}
    for (earlier, own), (later, next_is_own) in pairwise(together):
        if own != next_is_own and _is_telling(later - earlier, period):
            at = earlier if own else later
            on_beat[at] = on_beat.get(at, True) and _slots(later - earlier, period, leeway) > 0
    return _mostly(list(on_beat.values()))


def is_dense(times: Sequence[int], period: int, leeway: float) -> bool:
    """Whether sorted times mostly follow each other slot by slot. A few scattered ones may be on a beat by chance."""
    slots = [_slots(later - earlier, period, leeway) for earlier, later in pairwise(times)]
    return slots.count(1) >= _DENSE * len(slots)


def _is_telling(gap: int, period: int) -> bool:
    return gap < (_MOST_MISSED + 0.5) * period


def _slots(gap: int, period: int, leeway: float) -> int:
    """How many periods a gap spans; 0 if it is off the beat."""
    slots = round(gap / period)
    return slots if abs(gap - slots * period) <= min(leeway * period, _LATEST) else 0


def _mostly(flags: Sequence[bool]) -> bool:
    return bool(flags) and sum(flags) >= _STEADY * len(flags)
