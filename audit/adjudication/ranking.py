"""The order of conditions: what needs the owner, then doubts by danger, then wrong urgency by volume."""

from audit.delivery.movement import is_worse, ranges_of
from audit.model.cards import LOUDNESS, SEVERITY
from audit.model.conditions import Condition, Episode
from audit.model.time import DAY


def importance(condition: Condition, as_of: int, worse_factor: float) -> tuple[float, ...]:
    """Higher comes first. A banner counts for nothing: an outage is no less harmful for having said so."""
    if condition.needs_owner:
        latest = condition.episodes[-1]
        neglected = not latest.ending, not latest.answered
        unread = any(judged.unread for judged in latest.firings)
        return (4, *neglected, _is_news(latest, as_of - DAY, worse_factor), condition.lead.sure, unread, latest.last_at)
    if condition.in_doubt:
        return (3, condition.danger, condition.cards[-1].card.at)
    wrong = sum(judged.verdict in ("overstated", "understated") for judged in condition.cards)
    if condition.verdict == "overstated":
        return (2, LOUDNESS[condition.claimed], wrong)
    return (condition.verdict != "right", SEVERITY[condition.grade], wrong, len(condition.cards))


def _is_news(episode: Episode, since: int, worse_factor: float) -> bool:
    """It became `act`, or got clearly worse. One more reprint of last week's fault is not news."""
    before = [judged for judged in episode.firings if judged.card.at < since]
    if not any(judged.grade == "act" for judged in before):
        return True
    last = episode.firings[-1].card
    return last.at >= since and is_worse(last, ranges_of(judged.card for judged in before), worse_factor)
