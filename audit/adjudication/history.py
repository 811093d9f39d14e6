"""What a condition's history adds to the reading of each card alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from audit.adjudication.regrade import regrade, reweigh
from audit.adjudication.weighing import ACT_FROM
from audit.cards.formats import is_failed_run
from audit.delivery.episodes import Run, Successes, find_runs
from audit.model.cards import READERS
from audit.model.conditions import HISTORY, Judged
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, HOUR, MINUTE
from audit.text.phrases import span

_FEWEST_FAILURES = 3
_LONGEST_PAUSE = 3 * DAY
"""Between failures that are further apart, a job that is silent on success has probably worked."""
_DRIFT = 90 * MINUTE
"""How far a weekly run may stray, with a change of the clocks."""
_ONE_TRY = 50 * MINUTE
"""Failures closer than this may all be one brief outage of a provider."""
_LEAST_ODDS = 1 / 4
"""However plainly an error reads as passing, three tries in a row put it in doubt, and six make it a bet."""


def raise_crash_loops(cards: list[Judged], per_hour: int) -> None:
    """One restart notice is chatter. Many within an hour are a process that cannot stay up."""
    places = [place for place, judged in enumerate(cards) if judged.card.wording.status == "restart"]
    times = [cards[place].card.at for place in places]
    raised = 0
    for last, at in enumerate(times):
        first = bisect_left(times, at - HOUR)
        if last - first + 1 >= per_hour:
            reason = f"At least {per_hour} restarts within an hour are a crash loop."
            for place in places[max(first, raised) : last + 1]:
                if cards[place].as_read:
                    cards[place] = regrade(cards[place], "act", HISTORY, reason)
            raised = last + 1


def raise_unhealed(cards: list[Judged], runs: Sequence[Run], hours: int) -> None:
    """A failure that "may heal by itself" has had its chance once it has recurred for days with no success.

    Before then, each run that fails again counts against its healing.
    """
    streak: list[int] = []
    tries = tried_at = 0
    for run in runs:
        for place in run.places:
            judged, at = cards[place], cards[place].card.at
            if judged.card.wording.status != "failed":
                continue
            if streak and not _is_next_failure(streak[-1], at, cards[run.places[0]].card.at):
                streak, tries = [], 0
            streak.append(at)
            if not tries or at - tried_at >= _ONE_TRY:
                tries, tried_at = tries + 1, at
            if judged.plausible == {"act"} or not _is_unsettled(judged):
                continue
            failures = f"It has failed {len(streak)} times over {span(at - streak[0])} with no success"
            if len(streak) >= _FEWEST_FAILURES and at - streak[0] >= hours * HOUR:
                cards[place] = regrade(judged, "act", HISTORY, f"{failures}, so it is not healing.")
            elif (danger := _unhealing(judged, tries)) >= ACT_FROM:
                reason = f"{failures}, so it may not heal." if tries > 1 else "Its run failed, and may well fail again."
                cards[place] = reweigh(judged, "act", {"watch"}, danger, reason)
        if run.ending != "stopped":
            streak, tries = [], 0


def _is_next_failure(last: int, at: int, episode_start: int) -> bool:
    """Failures a week apart are a weekly job's, though so long a silence ends an episode."""
    return (last >= episode_start and at - last <= _LONGEST_PAUSE) or abs(at - last - 7 * DAY) <= _DRIFT


def raise_failing_jobs(
    history: Mapping[str, list[Judged]], fixes: Mapping[str, Sequence[int]], as_of: int, limits: Thresholds
) -> None:
    """A job that fails run after run is no nearer to healing because its error changes, and so its condition."""
    for places in _failures_in_a_row(history):
        if len(conditions := {id for id, _ in places}) > 1:
            cards = [history[id][place] for id, place in places]
            fixed = [at for id in conditions for at in fixes[id]]
            raise_unhealed(cards, find_runs(cards, Successes(()), fixed, as_of, limits), limits.unhealed_hours)
            for (id, place), judged in zip(places, cards, strict=True):
                history[id][place] = judged


def _failures_in_a_row(history: Mapping[str, Sequence[Judged]]) -> Iterator[list[tuple[str, int]]]:
    """Each stretch of a job's failed runs that nobody has excused or ruled on, as conditions and places in them."""
    by_job = defaultdict(list)
    for id, cards in history.items():
        for place, judged in enumerate(cards):
            if job := judged.card.job:
                counts = is_failed_run(judged.card) and _is_unsettled(judged)
                by_job[job].append((judged.card.at, counts, (id, place)))
    for own in by_job.values():
        yield from ([place for _, _, place in row] for counts, row in groupby(sorted(own), itemgetter(1)) if counts)


def _is_unsettled(judged: Judged) -> bool:
    return judged.as_read or judged.weighed is not None


def _unhealing(judged: Judged, tries: int) -> float:
    """That a run failed rules the harmless grades out. What is left is `act` against `watch`, once for each try."""
    if judged.judge not in READERS or not (judged.grade == "watch" or (judged.grade == "act" and tries > 1)):
        return 0.0
    passing = judged.confidence if judged.grade == "watch" and judged.confidence else 1 - judged.danger
    lasting = tries * max(judged.danger, _LEAST_ODDS * passing)
    return lasting / (lasting + passing)
