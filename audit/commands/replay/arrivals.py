"""Each card as it could be known when it arrived. No policy is involved yet, so every policy shares this work."""

from collections.abc import Sequence

from audit.adjudication.loops import first_turns
from audit.adjudication.regrade import as_read
from audit.adjudication.verdicts import condition_of
from audit.delivery.decisions import Arrival
from audit.delivery.timeline import follow
from audit.model.conditions import HISTORY, Condition, Judged, Ruling


def arrivals_of(cards: Sequence[Judged], conditions: Sequence[Condition]) -> list[Arrival]:
    """One for each card of these conditions, in the same order."""
    rulings = {it.id: it.ruling for it in conditions}
    fixes = {
        it.id: [episode.ended_at for episode in it.episodes if episode.ending == "fixed" and episode.ended_at]
        for it in conditions
    }
    early = {it.place for it in first_turns(cards)}
    known = [
        it if it.pattern == "loop" and it.place not in early else _as_known(it, rulings.get(condition_of(it.card)))
        for it in cards
    ]
    return follow(known, condition_of, fixes)


def _as_known(judged: Judged, ruling: Ruling | None) -> Judged:
    """Take back what was learnt later. What rests on earlier cards alone, such as "it has failed for days", stays."""
    card = judged.card
    ruled_before = ruling is not None and judged.judge == ruling.by and ruling.at <= card.at
    from_before = judged.judge == HISTORY and (card.wording.status == "failed" or judged.weighed is not None)
    return judged if judged.as_read or ruled_before or from_before else as_read(card, None)
