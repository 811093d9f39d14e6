"""Whether the figures inside a repeating fault move, and whether a move is for the worse."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from audit.cards.wording import STATE, state_slots, written_figure
from audit.model.cards import Card
from audit.model.conditions import Movement

Ranges = dict[tuple[str, int], tuple[float, float]]
"""By template and slot, the lowest and highest value seen."""

_SUPPLY = re.compile(r"free|left|remain|avail|expir|balance|credit|battery|success|healthy|ready|stock|margin", re.I)
_NEARBY = 20


def state_of(firings: Sequence[Card]) -> tuple[Literal["frozen", "moving"] | None, Movement | None]:
    """A single card has no state. Cards are compared within the wording that most of them share."""
    if len(firings) < 2:
        return None, None
    usual = Counter(card.wording.id for card in firings if state_slots(card.wording.template)).most_common(1)
    cards = [card for card in firings if usual and card.wording.id == usual[0][0]]
    if len(cards) == 1:
        return _across_wordings([card for card in firings if state_slots(card.wording.template)])
    changes = {slot: _change(low, high) for (_, slot), (low, high) in ranges_of(cards).items() if low != high}
    if not changes:
        return "frozen", None
    slot = max(changes, key=changes.__getitem__)
    first, last = cards[0], cards[-1]
    if first.figures[slot] == last.figures[slot]:
        last = max(cards, key=lambda card: abs(card.figures[slot] - first.figures[slot]))
    return "moving", Movement(written_figure(first.body, slot), written_figure(last.body, slot))


def _across_wordings(cards: Sequence[Card]) -> tuple[Literal["frozen", "moving"], Movement | None]:
    """Where every card is worded anew, figures can only be matched by their unit."""
    first, last = (
        {re.sub(r"[-+\d.,\s]", "", figure): figure for figure in reversed(_written_state(card))}
        for card in (cards[0], cards[-1])
    )
    unchanged = set(_written_state(cards[0])) & set(_written_state(cards[-1]))
    moved = [unit for unit in first if unit in last and not {first[unit], last[unit]} & unchanged]
    if not moved:
        return "frozen", None
    unit = max(moved, key=len)
    return "moving", Movement(first[unit], last[unit])


def _written_state(card: Card) -> list[str]:
    return [written_figure(card.body, slot) for slot in state_slots(card.wording.template)]


def _change(low: float, high: float) -> float:
    return (high - low) / max(abs(low), abs(high))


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
