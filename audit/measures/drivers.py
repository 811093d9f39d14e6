"""What makes each source post, and what the volume is really made of."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import median_low
from typing import Literal

from audit.delivery.episodes import is_firing
from audit.model.audit import Driver
from audit.model.cards import Source
from audit.model.conditions import Judged

_SAME_RUN_SECONDS = 30
_FEWEST_RUNS = 5
_JITTER = 0.15
_PUNCTUAL_SHARE = 0.6


def measure_drivers(by_source: Mapping[Source, Sequence[Judged]]) -> tuple[Driver, ...]:
    """Loudest source first."""
    loudest_first = sorted(by_source.items(), key=lambda item: -len(item[1]))
    return tuple(_driver(source, cards) for source, cards in loudest_first)


def _driver(source: Source, cards: Sequence[Judged]) -> Driver:
    interval = interval_of(cards)
    monitor = any(judged.card.wording.status in ("firing", "resolved") for judged in cards)
    in_clusters = len(cards) >= _FEWEST_RUNS and 2 * len(runs_of(cards)) <= len(cards)
    kind: Literal["schedule", "event", "irregular"]
    kind = "schedule" if interval else "event" if monitor or in_clusters else "irregular"
    failures = sum(is_firing(judged) or judged.grade == "resolved" for judged in cards)
    ungraded = sum(judged.grade is None and not is_firing(judged) for judged in cards)
    return Driver(source, kind, interval, failures, len(cards) - failures - ungraded)


def runs_of(cards: Iterable[Judged]) -> list[int]:
    """When the source ran. Cards that arrive together come from one run."""
    return _runs(judged.card.at for judged in cards)


def _runs(times: Iterable[int]) -> list[int]:
    runs: list[int] = []
    for at in times:
        if not runs or at - runs[-1] > _SAME_RUN_SECONDS:
            runs.append(at)
    return runs


def interval_of(cards: Iterable[Judged]) -> int | None:
    """The schedule's interval in seconds, if most runs keep to one."""
    return _interval(runs_of(cards))


def overdue_interval(times: Sequence[int], now: int, missed: int) -> int | None:
    """The interval of something that ran at these times, if it kept to a schedule and has now missed its runs."""
    runs = _runs(times)
    if not (interval := _interval(runs)):
        return None
    # A pause that has happened twice before, such as a night or a weekend, is part of the schedule.
    usual_pause = sorted(b - a for a, b in pairwise(runs))[-2]
    return interval if now - times[-1] > max((missed + 0.1) * interval, usual_pause + interval) else None


def _interval(runs: Sequence[int]) -> int | None:
    if len(runs) < _FEWEST_RUNS:
        return None
    gaps = [later - earlier for earlier, later in pairwise(runs)]
    usual = median_low(gaps)
    punctual = sum(abs(gap - usual) <= _JITTER * usual for gap in gaps)
    return usual if punctual >= _PUNCTUAL_SHARE * len(gaps) else None
