"""Whether a repeating fault's figures move, and the one move that is worth showing."""

import re
from collections.abc import Sequence
from typing import Literal

from audit.adjudication.novelty import stems
from audit.cards.telling import quote_of, telling_line
from audit.cards.wording import state_slots, word, written_figure
from audit.delivery.movement import ranges_of
from audit.model.cards import Card
from audit.model.conditions import Movement

_LARGEST = 1e10
"""A longer number is a telephone's or an account's."""
_CLAUSE_END = re.compile(r"[,;.] |[|，；。]")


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
    """Where cards are worded anew, figures are matched by their unit and the words of their clause."""
    if first.wording.template == last.wording.template:
        return None
    before, after, shown = (_by_subject(quote_of(card.body, card.reading, "act")) for card in (first, last, lead))
    moved = (it for it in before if it in after and it in shown and before[it] != after[it])
    return next((Movement(before[it], after[it]) for it in moved), None)


def _by_subject(line: str) -> dict[object, str]:
    """A figure with no unit has the word after it for one. A subject that the line has twice matches nothing."""
    found: dict[object, list[str]] = {}
    for clause in _CLAUSE_END.split(line):
        for slot in state_slots(word(clause).template):
            figure = written_figure(clause, slot)
            following = re.search(rf"(?<![\w.,]){re.escape(figure)} (\w+)", clause)
            unit = re.sub(r"[-+\d.,\s]", "", figure) or (following[1] if following else "")
            if unit and (about := stems(clause)):
                found.setdefault((unit, about), []).append(figure)
    return {subject: figures[0] for subject, figures in found.items() if len(figures) == 1}
