"""A card's first judgement, and overruling it."""

from collections.abc import Iterable

from audit.model.cards import Card, Grade, verdict_of
from audit.model.conditions import HISTORY, Judged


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


def reweigh(judged: Judged, grade: Grade, doubts: Iterable[Grade], danger: float, reason: str) -> Judged:
    """A new best reading in the light of history, which may leave doubts."""
    plausible, danger = frozenset({grade, *doubts}), round(danger, 3)
    verdict, confidence = verdict_of(judged.card.claimed, plausible), danger if grade == "act" else round(1 - danger, 3)
    return Judged(
        judged.card, grade, plausible, confidence, verdict, HISTORY, reason, False, judged.unread, None, danger
    )
