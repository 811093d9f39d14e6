"""Whether a figure inside a repeating fault has moved for the worse."""

import re
from collections.abc import Iterable
from functools import lru_cache

from audit.cards.wording import STATE, state_slots
from audit.model.cards import Card

Ranges = dict[tuple[str, int], tuple[float, float]]
"""By template and slot, the lowest and highest value seen."""

_SUPPLY = re.compile(r"free|left|remain|avail|expir|balance|credit|battery|success|healthy|ready|stock|margin", re.I)
_NEARBY = 20


def ranges_of(cards: Iterable[Card]) -> Ranges:
    by_template: dict[str, list[tuple[float, ...]]] = {}
    for card in cards:
        by_template.setdefault(card.wording.template, []).append(card.figures)
    ranges = {}
    for template, figures in by_template.items():
        columns = list(zip(*figures, strict=True))
        for slot in state_slots(template):
            ranges[template, slot] = (min(columns[slot]), max(columns[slot]))
    return ranges


def is_worse(card: Card, than: Ranges, factor: float) -> bool:
    """Whether one of the card's figures lies clearly beyond the range seen before, on its bad side."""
    template = card.wording.template
    for slot, falling_is_bad, percent in _gauges(template):
        if (seen := than.get((template, slot))) is None:
            continue
        value = card.figures[slot]
        if percent and seen[0] >= 0 and value <= 100:
            old, new = (100 - seen[0], 100 - value) if falling_is_bad else (seen[1], value)
            rise = new - old
            if (
                new >= 100 > old
                or rise >= 10
                or (rise >= 5 and (new >= factor * old or 100 - old >= factor * (100 - new)))
            ):
                return True
        elif value < 0 or seen[1] < 0:
            if value < 0 and value <= factor * seen[0]:
                return True
        elif value not in seen and (value * factor <= seen[0] if falling_is_bad else value >= factor * seen[1]):
            return True
    return False


def lone_percentage(card: Card) -> tuple[int, bool] | None:
    """The slot of a card's only percentage, and whether less is worse. It can be compared across wordings."""
    found = [(slot, supply) for slot, supply, percent in _gauges(card.wording.template) if percent]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=4096)
def _gauges(template: str) -> tuple[tuple[int, bool, bool], ...]:
    """For each state slot: its index, whether it measures a supply (less is worse), and whether it is a percentage."""
    pieces = template.split(STATE)
    gauges = []
    for slot, before, after in zip(state_slots(template), pieces, pieces[1:], strict=False):
        context = re.split(r"[\n,;(]", before)[-1][-_NEARBY:] + " " + re.split(r"[\n,;(]|\. ", after)[0][:_NEARBY]
        gauges.append((slot, bool(_SUPPLY.search(context)), after.lstrip().startswith("%")))
    return tuple(gauges)
