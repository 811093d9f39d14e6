"""A scheduled source that has missed its runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from audit.adjudication.verdicts import condition_of
from audit.delivery.episodes import is_firing
from audit.delivery.ledger import IN_TRANSIT
from audit.findings.case import Case, Harm, by_source, finding
from audit.measures.drivers import interval_of, overdue_interval
from audit.model.audit import Finding
from audit.model.conditions import Judged
from audit.model.history import NO_TOPIC, RoomKey
from audit.text.phrases import clip, moment, span


def find(case: Case) -> Iterator[Finding]:
    yield from _stopped_calling(case)
    audit = case.audit
    for name, cards in _schedules(case):
        last = cards[-1].card
        reach = audit.coverage.reach.get(last.chat_id)
        if last.room not in audit.rooms or reach is None or _quietened(case, cards):
            continue
        if any(job.sent(last) and job.calls[-1] >= last.at - IN_TRANSIT for job in case.gated):
            continue  # its calls to the gate show whether it runs
        now = min(audit.as_of, reach.until or 0)
        if interval := overdue_interval([it.card.at for it in cards], now, case.limits.missed_repeats):
            yield finding(
                "gone-quiet",
                cards[-1:],
                Harm.BLIND_SPOT,
                f"{name} posted every {span(interval)} until {moment(last.at, audit.window)} and has missed "
                f"{(now - last.at) // interval:,} runs; a dead job and a silenced one look alike from here.",
                "Check that it still runs. If you silenced it on purpose: "
                f"`forum-audit rule {condition_of(last)} --expect-silence`.",
                size=(now - last.at) / interval,
                interval_seconds=interval,
            )


def _stopped_calling(case: Case) -> Iterator[Finding]:
    """A gated job that was always silenced has no card, and so no room."""
    audit = case.audit
    for job in case.gated:
        if not (interval := overdue_interval(job.calls, audit.as_of, case.limits.missed_repeats)):
            continue
        cards = [judged for judged in audit.cards if job.sent(judged.card)]
        last = cards[-1].card if cards else None
        if (last and last.at > job.calls[-1] + IN_TRANSIT) or _quietened(case, cards):
            continue  # it posts without the gate now
        yield Finding(
            "gone-quiet",
            last and condition_of(last),
            last.room if last else RoomKey(0, NO_TOPIC),
            last.message_ids if last else (),
            f"{job.name} called the gate every {span(interval)} until {moment(job.calls[-1], audit.window)}, and has "
            f"missed {(audit.as_of - job.calls[-1]) // interval:,} runs.",
            "Check that it still runs: the gate did not silence it.",
            Harm.BLIND_SPOT + 0.99,
            {"interval_seconds": interval},
        )


def _schedules(case: Case) -> Iterator[tuple[str, Sequence[Judged]]]:
    """Sources that report on a schedule. One that only ever repeats a fault is expected to stop."""
    everything = sorted((it for cards in case.ruled.history.values() for it in cards), key=lambda it: it.card.at)
    for source, cards in by_source(everything).items():
        if all(is_firing(judged) or judged.grade in ("resolved", None) for judged in cards):
            continue
        if interval_of(cards):
            yield source.name, cards
        elif not source.job:
            yield from _unnamed_jobs(source.name, cards)


def _unnamed_jobs(sender: str, cards: Sequence[Judged]) -> Iterator[tuple[str, Sequence[Judged]]]:
    """A sender that names no jobs may still run several, each seen as one routine condition."""
    by_condition = defaultdict(list)
    for judged in cards:
        by_condition[condition_of(judged.card)].append(judged)
    for own in by_condition.values():
        if not is_firing(own[-1]) and own[-1].grade == "fyi":
            yield f"“{clip(own[-1].card.body, 40)}” ({sender})", own


def _quietened(case: Case, cards: Sequence[Judged]) -> bool:
    return any("expect-silence" in case.ruled.marks[id] for id in {condition_of(judged.card) for judged in cards})
