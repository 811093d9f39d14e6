"""One month or week against the one before."""

from collections.abc import Callable, Collection

from audit.model.audit import Audit
from audit.model.review import Comparison, Period, Trend, Turnover

_NOTICEABLE = 0.05
"""A figure that moved by less than this share of itself is called the same."""


def _earned_share(period: Period) -> float | None:
    urgency = period.audit.urgency
    return urgency.earned / urgency.critical if urgency.critical > urgency.unsure and period.graded else None


def _unread_concentration(period: Period) -> float | None:
    """The share of the unread that sits in the loudest rooms."""
    unread = period.audit.unread
    if unread is None or not unread.total:
        return None
    return sum(room.unread or 0 for room in unread.rooms[: unread.top]) / unread.total


_FIGURES: dict[str, Callable[[Period], float | None]] = {
    "earned_share": _earned_share,
    "understated": lambda period: period.audit.urgency.understated if period.graded else None,
    "undeserved_per_day": lambda period: period.undeserved_per_day,
    "sleeping_hours_cards": lambda period: period.asleep,
    "unread_concentration": _unread_concentration,
}
_TOTALS = ("understated", "sleeping_hours_cards")


def figures_of(period: Period) -> dict[str, float | None]:
    return {name: figure(period) if period.held.days else None for name, figure in _FIGURES.items()}


def compare(period: Period, previous: Period) -> tuple[Comparison, ...]:
    whole, earlier = period.held.whole and previous.held.whole, figures_of(previous)
    comparisons = []
    for name, now in figures_of(period).items():
        before, trend = earlier[name], None
        # Concentration is a diagnosis, not a score, and each month's may be taken over a different number of rooms.
        if whole and now is not None and before is not None and name != "unread_concentration":
            # February is not better for being short.
            length = period.held.days / previous.held.days if name in _TOTALS else 1
            trend = _trend(now, before * length, more_is_better=name == "earned_share")
        comparisons.append(Comparison(name, now, before, trend))
    return tuple(comparisons)


def _trend(now: float, before: float, *, more_is_better: bool) -> Trend:
    if abs(now - before) <= _NOTICEABLE * max(now, before):
        return "same"
    return "better" if (now > before) == more_is_better else "worse"


def measure_turnover(audit: Audit, previous: Audit, seen_earlier: Collection[str]) -> Turnover:
    """`seen_earlier` holds the conditions that had a card before the previous period began."""
    now, before = {it.id for it in audit.conditions}, {it.id for it in previous.conditions}
    fixed = {it.id for it in previous.conditions if it.episodes and it.episodes[-1].ending == "fixed"}
    returned = (set(seen_earlier) - before) | (fixed & {it.id for it in audit.conditions if it.episodes})
    return Turnover(
        new=tuple(it for it in audit.conditions if it.id not in before and it.id not in returned),
        back=tuple(it for it in audit.conditions if it.id in returned),
        gone=tuple(it for it in previous.conditions if it.id not in now),
    )
