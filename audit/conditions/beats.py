"""Schedules, as the times of cards show them. A job keeps a beat, and no two of its runs share a slot."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from audit.model.time import MINUTE

_ONE_RUN = 45
_MOST_MISSED = 4
"""A longer gap says nothing about the beat: the job was paused, or has drifted."""
_CLOSE = 2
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
            return median_low(gap for gap in gaps if _slots(gap, period, leeway) == 1)
    return None


def fill_gaps(times: Sequence[int], others: Sequence[int], period: int, leeway: float) -> bool:
    """Whether these times lie on the others' beat, in slots that the others leave empty."""
    return _mostly(_on_beat(times, others, period, leeway))


def scheduled(times: Sequence[int], period: int, leeway: float) -> list[int]:
    """Sorted times, less the runs by hand: those that are on a beat with none of their neighbours."""
    return [
        at
        for place, at in enumerate(times)
        if any(_slots(abs(at - it), period, leeway) for it in times[max(place - _CLOSE, 0) : place + _CLOSE + 1])
    ]


def run_alongside(times: Sequence[int], others: Sequence[int], period: int, leeway: float) -> bool:
    """Whether these times keep falling between the others' slots, or in taken ones. Once may be a run by hand."""
    on_beat = _on_beat(times, others, period, leeway)
    return on_beat.count(False) > 1 and not _mostly(on_beat)


def hand_over(times: Sequence[int], others: Sequence[int], period: int, leeway: float) -> bool:
    """Whether one ever follows the other closely. Whatever starts on the hour is on an hourly beat, from afar."""
    return any(0 < _slots(gap, period, leeway) <= _CLOSE for _, gap in _meetings(times, others))


def is_dense(times: Sequence[int], period: int, leeway: float) -> bool:
    """Whether sorted times mostly follow each other slot by slot. A few scattered ones may be on a beat by chance."""
    slots = [_slots(later - earlier, period, leeway) for earlier, later in pairwise(times)]
    return slots.count(1) >= _DENSE * len(slots)


def _on_beat(times: Sequence[int], others: Sequence[int], period: int, leeway: float) -> list[bool]:
    """For each of these times that is near one of the others."""
    on_beat: dict[int, bool] = {}
    for at, gap in _meetings(times, others):
        if _is_telling(gap, period):
            on_beat[at] = on_beat.get(at, True) and _slots(gap, period, leeway) > 0
    return list(on_beat.values())


def _meetings(times: Sequence[int], others: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each of these times that comes next before or after one of the others, with the gap between them."""
    together = sorted([*((at, True) for at in times), *((at, False) for at in others)])
    for (earlier, own), (later, next_is_own) in pairwise(together):
        if own != next_is_own:
            yield earlier if own else later, later - earlier


def _is_telling(gap: int, period: int) -> bool:
    return gap < (_MOST_MISSED + 0.5) * period


def _slots(gap: int, period: int, leeway: float) -> int:
    """How many periods a gap spans; 0 if it is off the beat."""
    slots = round(gap / period)
    return slots if abs(gap - slots * period) <= min(leeway * period, _LATEST) else 0


def _mostly(flags: Sequence[bool]) -> bool:
    return bool(flags) and sum(flags) >= _STEADY * len(flags)
