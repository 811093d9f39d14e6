"""How far a ruling reaches: which cards are worse than what it was made on, and which are milder."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from audit.cards.wording import STATE, state_slots
from audit.delivery.movement import Ranges, is_worse, ranges_of
from audit.model.cards import SEVERITY, Card
from audit.model.conditions import Ruling

_CLAUSE_END = re.compile(r"[\n,;()|]|\. ")
_WORD = re.compile(r"[^\W\d_]+")
_UNIT = re.compile(r" ?(%|°|[^\W\d_]+)")
_CURRENCIES = tuple("$€£¥")


def severity(card: Card) -> int:
    """By the embedded judge."""
    return SEVERITY[card.reading.grade if card.reading else None]


def worst_card(cards: Sequence[Card], factor: float) -> Card:
    """Of the cards that the judge grades worst, the newest that no other has clearly worse figures than."""
    level = max(map(severity, cards))
    worst, *earlier = (card for card in reversed(cards) if severity(card) == level)
    figures = ranges_of([worst])
    for card in earlier:
        if is_worse(card, carried_over(figures, card.wording.template), factor):
            worst, figures = card, ranges_of([card])
    return worst


class Extent:
    """What one ruling knew."""

    def __init__(self, ruling: Ruling, factor: float) -> None:
        self.ruling = ruling
        self.templates = {seen.template for seen in ruling.seen}
        self.worst_template = ruling.seen[0].template if ruling.seen else ""
        self._factor = factor
        self._ranges = {(it.template, slot): (low, high) for it in ruling.seen for slot, low, high in it.ranges}
        self._worst = {(self.worst_template, slot): (value, value) for slot, value in ruling.worst}
        self._carried: dict[str, Ranges] = {}

    def is_exceeded_by(self, card: Card) -> bool:
        """Whether the card's figures, or its grade by the embedded judge, are worse than the ruling knew."""
        template = card.wording.template
        if template not in self.templates:
            if not self.ruling.rank and severity(card) > SEVERITY[self.ruling.grade]:
                return True  # an LLM is cheap to ask again, so it does not talk down words that it has not read
            if template not in self._carried:
                self._carried[template] = carried_over(self._ranges, template)
            ranges = self._carried[template]
        elif self._holds(card):
            return False  # the very thing that was ruled on, whatever a later version of the judge makes of it
        else:
            ranges = self._ranges
        known = max(SEVERITY[self.ruling.judged], SEVERITY[self.ruling.grade], SEVERITY["fyi"])
        return severity(card) > known or is_worse(card, ranges, self._factor)

    def is_milder(self, card: Card) -> bool:
        """Whether the card's figures put it clearly short of the worst card that was ruled on."""
        template, own = card.wording.template, ranges_of([card])
        worst = carried_over(self._worst, template)
        if self.ruling.judged not in ("act", "watch"):
            # The judge missed this fault, so it would call "0 of 150 sent" a success after "0 of 400 sent".
            worst = {key: seen for key, seen in worst.items() if _gauges(template)[key[1]].unit == "%"}
        if worst.items() <= own.items() or is_worse(card, worst, self._factor):
            return False
        figures = tuple(worst.get((template, slot), (value,))[0] for slot, value in enumerate(card.figures))
        read_as_less = template == self.worst_template and severity(card) < SEVERITY[self.ruling.judged]
        return read_as_less or is_worse(card._replace(figures=figures), own, self._factor)

    def _holds(self, card: Card) -> bool:
        template = card.wording.template
        ranges = ((self._ranges.get((template, slot)), card.figures[slot]) for slot in state_slots(template))
        return all(seen and seen[0] <= value <= seen[1] for seen, value in ranges)


class _Gauge(NamedTuple):
    unit: str
    label: frozenset[str]
    """The words of its clause that come before it."""
    words: frozenset[str]

    def likeness(self, other: "_Gauge") -> tuple[int, int]:
        return len(self.label & other.label), len(self.words & other.words)


def carried_over(ranges: Ranges, template: str) -> Ranges:
    """The same ranges for another wording. Figures pair up by unit, and among those by the words around them."""
    carried = {}
    for slot, gauge in _gauges(template).items():
        if (template, slot) in ranges:
            carried[template, slot] = ranges[template, slot]
            continue
        others = ((_gauges(other).get(place), seen) for (other, place), seen in ranges.items())
        alike = [(it.likeness(gauge), seen) for it, seen in others if it and it.unit == gauge.unit]
        if alike:
            most = max(shared for shared, _ in alike)
            lows, highs = zip(*(seen for shared, seen in alike if shared == most), strict=True)
            carried[template, slot] = (min(lows), max(highs))
    return carried


@lru_cache(maxsize=4096)
def _gauges(template: str) -> dict[int, _Gauge]:
    pieces = template.casefold().split(STATE)
    gauges = {}
    for slot, before, after in zip(state_slots(template), pieces, pieces[1:], strict=False):
        leading, trailing = _WORD.findall(_CLAUSE_END.split(before)[-1]), _WORD.findall(_CLAUSE_END.split(after)[0])
        written = _UNIT.match(after)
        # A bare number, as in "depth: 400", is known by its label.
        unit = before[-1] if before.endswith(_CURRENCIES) else written[1] if written else "".join(leading[-1:])
        gauges[slot] = _Gauge(unit, frozenset(leading), frozenset(leading + trailing))
    return gauges
