"""A scheduled source that has missed its runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from audit.adjudication.verdicts import condition_of
from audit.delivery.episodes import is_firing
from audit.findings.case import Case, Harm, by_source, finding
from audit.measures.drivers import interval_of, runs_of
from audit.model.audit import Finding
from audit.model.conditions import Judged
from audit.text.phrases import clip, moment, span


def find(case: Case) -> Iterator[Finding]:
    audit = case.audit
    for name, cards, interval in _schedules(case):
        last = cards[-1].card
        reach = audit.coverage.reach.get(last.chat_id)
        if last.room not in audit.rooms or reach is None or _quietened(case, cards):
            continue
        silence = min(audit.as_of, reach.until or 0) - last.at
        # A pause that has happened twice before, such as a night or a weekend, is part of the schedule.
        usual_pause = sorted(b - a for a, b in pairwise(runs_of(cards)))[-2]
        if silence > max((case.limits.missed_repeats + 0.1) * interval, usual_pause + interval):
            yield finding(
                "gone-quiet",
                cards[-1:],
                Harm.BLIND_SPOT,
                f"{name} posted every {span(interval)} until {moment(last.at, audit.window)} and has missed "
                f"{silence // interval:,} runs; a dead job and a silenced one look alike from here.",
                "Check that it still runs. If you silenced it on purpose: "
                f"`forum-audit rule {condition_of(last)} --expect-silence`.",
                size=silence / interval,
                interval_seconds=interval,
            )


def _schedules(case: Case) -> Iterator[tuple[str, Sequence[Judged], int]]:
    """Sources that report on a schedule. One that only ever repeats a fault is expected to stop."""
    everything = sorted((it for cards in case.ruled.history.values() for it in cards), key=lambda it: it.card.at)
    for source, cards in by_source(everything).items():
        if all(is_firing(judged) or judged.grade in ("resolved", None) for judged in cards):
            continue
        if interval := interval_of(cards):
            yield source.name, cards, interval
        elif not source.job:
            yield from _unnamed_jobs(source.name, cards)


def _unnamed_jobs(sender: str, cards: Sequence[Judged]) -> Iterator[tuple[str, Sequence[Judged], int]]:
    """A sender that names no jobs may still run several, each seen as one routine condition."""
    by_condition = defaultdict(list)
    for judged in cards:
        by_condition[condition_of(judged.card)].append(judged)
    for own in by_condition.values():
        if not is_firing(own[-1]) and own[-1].grade == "fyi" and (interval := interval_of(own)):
            yield f"“{clip(own[-1].card.body, 40)}” ({sender})", own, interval


def _quietened(case: Case, cards: Sequence[Judged]) -> bool:
    return any("expect-silence" in case.ruled.marks[id] for id in {condition_of(judged.card) for judged in cards})
