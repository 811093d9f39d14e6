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
    runs: list[int] = []
    for judged in cards:
        if not runs or judged.card.at - runs[-1] > _SAME_RUN_SECONDS:
            runs.append(judged.card.at)
    return runs


def interval_of(cards: Iterable[Judged]) -> int | None:
    """The schedule's interval in seconds, if most runs keep to one."""
    runs = runs_of(cards)
    if len(runs) < _FEWEST_RUNS:
        return None
    gaps = [later - earlier for earlier, later in pairwise(runs)]
    usual = median_low(gaps)
    punctual = sum(abs(gap - usual) <= _JITTER * usual for gap in gaps)
    return usual if punctual >= _PUNCTUAL_SHARE * len(gaps) else None
