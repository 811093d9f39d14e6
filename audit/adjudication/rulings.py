"""How rulings outrank the judge, and when they reopen."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.adjudication.regrade import regrade
from audit.conditions.movement import is_worse
from audit.model.cards import SEVERITY
from audit.model.conditions import OWNER, Judged, Mark, Ruling


class Ruled(NamedTuple):
    cards: list[Judged]
    ruling: Ruling | None
    marks: frozenset[Mark]
    reopened: bool


def apply_rulings(cards: list[Judged], rulings: Sequence[Ruling], worse_factor: float) -> Ruled:
    """The highest-ranking, latest ruling grades every card but recoveries and those worse than what was ruled on."""
    marks = {ruling.mark for ruling in rulings if ruling.mark}
    reopened = False
    for mark in marks & {"accept", "wanted"}:
        latest = [ruling for ruling in rulings if ruling.mark == mark][-1]
        if _beyond(cards, latest, worse_factor):
            marks.remove(mark)
            reopened = True

    graded = [ruling for ruling in rulings if ruling.grade]
    ruling = max(graded, key=lambda ruling: (ruling.rank, ruling.at, ruling.id or 0), default=None)
    if ruling is None or ruling.grade is None:
        return Ruled(cards, None, frozenset(marks), reopened)

    worse = _beyond(cards, ruling, worse_factor) if ruling.grade != "act" else set()
    reason = f"{'You' if ruling.by == OWNER else ruling.by} ruled it {ruling.grade}" + (
        f": {ruling.note}" if ruling.note else "."
    )
    ruled = []
    for place, judged in enumerate(cards):
        if judged.grade == "resolved":
            ruled.append(judged)
        elif place in worse and SEVERITY[judged.grade] >= SEVERITY[ruling.grade]:
            ruled.append(judged._replace(reason=f"Reopened: this is worse than what was ruled {ruling.grade}."))
        else:
            ruled.append(regrade(judged, ruling.grade, ruling.by, reason))
    return Ruled(ruled, ruling, frozenset(marks), reopened or bool(worse))


def _beyond(cards: Sequence[Judged], ruling: Ruling, factor: float) -> set[int]:
    """The places of the cards whose figures, or whose grade by the embedded judge, are worse than the ruling knew."""
    ranges = {(template, slot): (low, high) for template, slot, low, high in ruling.ranges}
    known = max(SEVERITY[ruling.judged], SEVERITY[ruling.grade], SEVERITY["fyi"])
    return {
        place
        for place, (card, grade, *_) in enumerate(cards)
        if grade != "resolved"
        and ((card.reading and SEVERITY[card.reading.grade] > known) or is_worse(card, ranges, factor))
    }
