"""A job that stays broken fails in one way after another. Its newer fault is listed, and those it left are in doubt."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from audit.adjudication.outcomes import DOUBT_FROM, Outcomes, is_report
from audit.cards.formats import is_failed_run
from audit.cards.runs import LONGEST_PAUSE, runs
from audit.model.cards import Card
from audit.model.conditions import OWNER, Condition, Episode


def doubt_overtaken(conditions: Sequence[Condition], outcomes: Outcomes, missed_repeats: int) -> list[Condition]:
    """The same conditions. One leaves the list only for a newer one of its job that is on it, or was until fixed."""
    by_job = defaultdict(list)
    for it in conditions:
        if it.needs_owner or any(last.is_act and last.ending == "fixed" for last in it.episodes[-1:]):
            by_job[_last(it).job].append(it)
    newest = {job: max(own, key=lambda it: _last(it).at) for job, own in by_job.items() if job}

    def weighed(condition: Condition) -> Condition:
        newer = newest.get(_last(condition).job or "") if condition.needs_owner else None
        if not (newer and _is_overtaken(condition, newer.episodes[-1], outcomes, missed_repeats)):
            return condition
        reason = f"{condition.reason} Its job has since told of another fault instead: {newer.id}."
        return replace(condition, needs_owner=False, in_doubt=True, danger=condition.danger * DOUBT_FROM, reason=reason)

    return list(map(weighed, conditions))


def _last(condition: Condition) -> Card:
    return condition.episodes[-1].firings[-1].card


def _is_overtaken(condition: Condition, newer: Episode, outcomes: Outcomes, missed_repeats: int) -> bool:
    last = _last(condition)
    stands = condition.lead.judge == OWNER or last.wording.status in ("firing", "disabled")
    if stands or newer.last_at < last.at + LONGEST_PAUSE:
        return False
    later = [judged.card for judged in outcomes.later(last)]
    if is_failed_run(last):
        # Two errors that take turns both stay, or each would come and go with every run.
        return newer.started_at > last.at or len(runs(later)) >= missed_repeats
    return _times_left_out(later) >= missed_repeats


def _times_left_out(later: Sequence[Card]) -> int:
    """How many later runs would have told of a fault that the job had found, were it still there.

    A failed run saw nothing, and some jobs tell of each fault just once. So it takes reports, or an alert's repeats.
    """
    delivered = runs(card for card in later if not is_failed_run(card))
    repeats = Counter(condition for run in delivered for condition in {card.wording.condition for card in run})
    return max([sum(any(map(is_report, run)) for run in delivered), *repeats.values()])
