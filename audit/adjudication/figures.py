"""Whether a repeating fault's figures move, and the one move that is worth showing."""

import re
from collections.abc import Sequence
from typing import Literal

from audit.cards.telling import quote_of, telling_line
from audit.cards.wording import state_slots, word, written_figure
from audit.delivery.movement import ranges_of
from audit.model.cards import Card
from audit.model.conditions import Movement

_LARGEST = 1e10
"""A longer number is a telephone's or an account's."""


def state_of(firings: Sequence[Card], lead: Card) -> tuple[Literal["frozen", "moving"] | None, Movement | None]:
    """A single card has no state. Only a figure in the lead's deciding line is shown: others are beside the point."""
    if len(firings) < 2:
        return None, None
    ranges = ranges_of(firings)
    alike = [card for card in firings if card.wording.template == lead.wording.template]
    movement = (_in_deciding_line(alike, lead) or _reworded(firings[0], firings[-1], lead)) if alike else None
    by_template: dict[str, set[float]] = {}
    for (template, _), (low, _) in ranges.items():
        by_template.setdefault(template, set()).add(low)
    moved = any(low != high for low, high in ranges.values()) or len(set(map(frozenset, by_template.values()))) > 1
    return "moving" if moved else "frozen", movement


def _in_deciding_line(alike: Sequence[Card], lead: Card) -> Movement | None:
    """Among cards of one template, the figure of that line that moved most."""
    lines, at = lead.body.splitlines(), telling_line(lead.body, lead.reading, "act")
    start, end = (len(word("\n".join(lines[:place])).figures) for place in (at, at + 1))
    changes = {
        slot: (high - low) / max(abs(low), abs(high))
        for (_, slot), (low, high) in ranges_of(alike).items()
        if start <= slot < end and low != high and high < _LARGEST
    }
    if not changes:
        return None
    slot = max(changes, key=changes.__getitem__)
    first, last = alike[0], alike[-1]
    if first.figures[slot] == last.figures[slot]:
        last = max(alike, key=lambda card: abs(card.figures[slot] - first.figures[slot]))
    return Movement(written_figure(first.body, slot), written_figure(last.body, slot))


def _reworded(first: Card, last: Card, lead: Card) -> Movement | None:
    """Where cards are worded anew, figures can only be matched by their unit, or the word after them."""
    if first.wording.template == last.wording.template:
        return None
    before, after, shown = (_by_unit(quote_of(card.body, card.reading, "act")) for card in (first, last, lead))
    moved = (unit for unit in before if unit in after and unit in shown and before[unit] != after[unit])
    return next((Movement(before[unit], after[unit]) for unit in moved), None)


def _by_unit(line: str) -> dict[str, str]:
    """A unit that the line uses twice matches nothing."""
    found: dict[str, list[str]] = {}
    for slot in state_slots(word(line).template):
        figure = written_figure(line, slot)
        following = re.search(rf"(?<![\w.,]){re.escape(figure)} (\w+)", line)
        if unit := re.sub(r"[-+\d.,\s]", "", figure) or (following[1] if following else ""):
            found.setdefault(unit, []).append(figure)
    return {unit: figures[0] for unit, figures in found.items() if len(figures) == 1}
