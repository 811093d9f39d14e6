"""How far a ruling reaches: which cards are worse than those it was made on, say something new, or are milder."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from audit.adjudication.lines import ReadingOf, grade_of
from audit.adjudication.novelty import Saying, is_about, new_lines, sayings, stems
from audit.cards.wording import STATE, state_slots
from audit.delivery.episodes import is_all_clear
from audit.delivery.movement import Ranges, is_worse, ranges_of
from audit.model.cards import SEVERITY, Card
from audit.model.conditions import OWNER, Judged, Ruling

Objection = Literal["worse", "new"]

_CLAUSE_END = re.compile(r"[\n,;()|]|\. ")
_WORD = re.compile(r"[^\W\d_]+")
_UNIT = re.compile(r" ?(%|°|[^\W\d_]+)")
_CURRENCIES = tuple("$€£¥")


def severity(card: Card) -> int:
    """By its own reading."""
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


class Yardstick(NamedTuple):
    """What it takes to hold a card against a ruling."""

    factor: float
    reading_of: ReadingOf
    routine: Collection[str] = ()
    """The templates that have a surely harmless card."""


class Extent:
    """What one ruling knew."""

    def __init__(self, ruling: Ruling, yardstick: Yardstick) -> None:
        self.ruling = ruling
        self.templates = {seen.template for seen in ruling.seen}
        self.worst_template = ruling.seen[0].template if ruling.seen else ""
        self._factor, self._reading_of, self._routine = yardstick
        self._ranges = {(it.template, slot): (low, high) for it in ruling.seen for slot, low, high in it.ranges}
        self._worst = {(self.worst_template, slot): (value, value) for slot, value in ruling.worst}
        self._carried: dict[str, Ranges] = {}

    def includes(self, other: "Extent") -> bool:
        """Whether this ruling was made on all that another was."""
        mine, theirs = self.ruling, other.ruling
        if mine.covers == "card":
            return theirs.covers == "card" and mine.place == theirs.place
        spans = ((self._ranges.get(key), span) for key, span in other._ranges.items())
        return (
            (mine.covers != "twins" or theirs.covers in ("card", "twins"))
            and other.templates <= self.templates
            and all(own and own[0] <= low and high <= own[1] for own, (low, high) in spans)
        )

    def was_made_on(self, card: Card) -> bool:
        """Whether the card has a wording that was shown, and figures within those that were."""
        template = card.wording.template
        ranges = ((self._ranges.get((template, slot)), card.figures[slot]) for slot in state_slots(template))
        return template in self.templates and all(seen and seen[0] <= value <= seen[1] for seen, value in ranges)

    def objection_to_grade(self, judged: Judged) -> Objection | None:
        """Why the ruling's grade must not lower a card. Nothing is buried by `act`, nor where all is surely well."""
        card, grade = judged.card, self.ruling.grade
        if grade == "act" or (grade == "fyi" and is_all_clear(judged)):
            return None
        if self.is_exceeded_by(card):
            return "worse"
        if card.wording.template in self.templates:
            return "new" if self._was_likely_hidden(card) else None
        return "new" if not is_all_clear(judged) and self._tells_new_fault(card) else None

    def objection_to_risk(self, judged: Judged) -> Objection | None:
        """Why a card is not the risk that was accepted. It keeps its grade, so a rewording of that risk will do."""
        card = judged.card
        if is_all_clear(judged):
            return None
        if self.is_exceeded_by(card):
            return "worse"
        if card.wording.template in self.templates:
            return "new" if self._was_likely_hidden(card) else None
        if judged.grade != "act":
            return None
        reworded = card.reading.line if card.reading and is_about(card.quote, self._matter) else None
        return "new" if self._tells_new_fault(card, but_for=reworded) else None

    def is_exceeded_by(self, card: Card) -> bool:
        """Whether the card's figures, or its own reading, are worse than the ruling knew."""
        if self.was_made_on(card):
            return False  # the very thing that was ruled on, whatever a later version of the judge makes of it
        if severity(card) > max(SEVERITY[self.ruling.judged], SEVERITY[self.ruling.grade], SEVERITY["fyi"]):
            return True
        template = card.wording.template
        if template not in self._carried:
            self._carried[template] = carried_over(self._ranges, template)
        return is_worse(card, self._carried[template], self._factor)

    def _tells_new_fault(self, card: Card, but_for: int | None = None) -> bool:
        """A known false alarm may still be the line that weighs most, so the new lines are read without it."""
        new = new_lines(card, self._sayings)
        if but_for is not None:
            new = {index: line for index, line in new.items() if not is_about(line, self._matter)}
        if not new:
            return False
        if card.reading is None or card.reading.line in new:
            return True
        faults = (None, "act") if but_for is not None else (None, "act", "watch")
        return grade_of(self._reading_of("\n".join(new.values()))) in faults

    def _was_likely_hidden(self, card: Card) -> bool:
        """Format 1 took in a whole condition for a word on any card of it, so an outage could ride on a report."""
        ruling, template = self.ruling, card.wording.template
        if ruling.covers != "unknown" or not (card.reading and card.reading.plausible == {"act"}):
            return False
        led_the_docket = ruling.by != OWNER and template == self.worst_template
        return not led_the_docket and any(other != template and other in self._routine for other in self.templates)

    @cached_property
    def _sayings(self) -> set[Saying]:
        return {saying for template in self.templates for saying in sayings(template)}

    @cached_property
    def _matter(self) -> frozenset[str]:
        """The stems of the lines that read as faults."""
        faults = (it.template.splitlines()[it.fault : it.fault + 1] for it in self.ruling.seen if it.fault is not None)
        return stems("\n".join(chain([self.ruling.title], *faults)))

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
