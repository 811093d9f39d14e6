"""A job that stays broken fails in one way after another. Its newer fault is listed, and those it left are in doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from audit.adjudication.outcomes import DOUBT_FROM, Outcomes, is_report
from audit.cards.formats import is_failed_run
from audit.cards.runs import LONGEST_PAUSE, runs
from audit.model.cards import Card
from audit.model.conditions import OWNER, Condition


def doubt_overtaken(conditions: Sequence[Condition], outcomes: Outcomes, missed_repeats: int) -> list[Condition]:
    """The same conditions. One leaves the list only for a newer one of its job that is on it, or was until fixed."""
    by_job = defaultdict(list)
    for it in conditions:
        if it.needs_owner or any(last.is_act and last.ending == "fixed" for last in it.episodes[-1:]):
            by_job[_last(it).job].append(it)
    doubted = {}
    for job, faults in by_job.items():
        if job and len(faults) > 1:
            doubted.update({it.id: it for it in _doubted(faults, outcomes.cards_of(job), missed_repeats)})
    return [doubted.get(it.id, it) for it in conditions]


def _doubted(faults: Sequence[Condition], cards: Sequence[Card], missed_repeats: int) -> Iterator[Condition]:
    """Of one job's faults, those that its newest has overtaken. `cards` are all that the job sent."""
    newest = max(faults, key=lambda it: _last(it).at)
    episode = newest.episodes[-1]
    ran_from = _nth_latest((run[-1].at for run in runs(cards)), missed_repeats)
    told_from = _told_from(cards, missed_repeats)
    for fault in faults:
        last = _last(fault)
        next_run = last.at + LONGEST_PAUSE
        stands = fault.lead.judge == OWNER or last.wording.status in ("firing", "disabled")
        if not fault.needs_owner or stands or episode.last_at < next_run:
            continue
        if is_failed_run(last):  # two errors that take turns both stay, or each would come and go with every run
            is_overtaken = episode.started_at > last.at or ran_from >= next_run
        else:
            is_overtaken = told_from >= next_run
        if is_overtaken:
            reason = f"{fault.reason} Its job has since told of another fault instead: {newest.id}."
            yield replace(fault, needs_owner=False, in_doubt=True, danger=fault.danger * DOUBT_FROM, reason=reason)


def _last(condition: Condition) -> Card:
    return condition.episodes[-1].firings[-1].card


def _told_from(cards: Sequence[Card], times: int) -> int:
    """From when so many runs would have told of a fault that the job had found, were it still there.

    A failed run saw nothing, and some jobs tell of each fault just once. So it takes reports, or an alert's repeats.
    """
    reports, repeats = [], defaultdict(list)
    for run in runs(card for card in cards if not is_failed_run(card)):
        reports += [card.at for card in run if is_report(card)][-1:]
        for condition, at in {card.wording.condition: card.at for card in run}.items():
            repeats[condition].append(at)
    return max(_nth_latest(moments, times) for moments in (reports, *repeats.values()))


def _nth_latest(moments: Iterable[int], n: int) -> int:
    """0 if there are fewer."""
    return next(iter(sorted(moments, reverse=True)[n - 1 :]), 0)
