"""A card's first judgement, and overruling it."""

from audit.model.cards import Card, Grade, verdict_of
from audit.model.conditions import Judged


def as_read(card: Card, unread: bool | None) -> Judged:
    reading = card.reading
    if reading is None:
        return Judged(card, None, frozenset(), None, None, None, "", None, unread)
    judge = "format" if card.wording.status == "resolved" else reading.judge
    verdict = verdict_of(card.claimed, reading.plausible)
    return Judged(card, reading.grade, reading.plausible, reading.confidence, verdict, judge, "", False, unread)


def regrade(judged: Judged, grade: Grade, judge: str, reason: str) -> Judged:
    plausible = frozenset({grade})
    verdict = verdict_of(judged.card.claimed, plausible)
    return Judged(judged.card, grade, plausible, 1.0, verdict, judge, reason, False, judged.unread)
