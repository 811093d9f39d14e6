"""The quietest policy that loses no alarm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from audit.adjudication.new_ruling import at_issue
from audit.adjudication.rulings import standing
from audit.archive import Archive
from audit.commands.replay.trial import Bench, Trial
from audit.conditions.lookup import cards_of
from audit.model.policy import Policy
from audit.model.time import MINUTE

LONGEST_DELAY_MINUTES = 5
_RECOVERY_MINUTES = (15, 60)


def recommend(bench: Bench, wishes: Policy, rollup_after: int | None) -> Trial:
    """Add one rule at a time, and keep it if the result is quieter and safe.

    `wishes` holds the owner's quiet hours and do-not-silence list. The quiet hours go on last, because their delays
    were asked for and must not excuse any other rule's.
    """
    best = bench.run(Policy(never_silence=wishes.never_silence))
    for choices in _steps(bench, rollup_after):
        trials = (_made_safe(bench, replace(best.policy, **choice)) for choice in choices)
        best = min((best, *filter(None, trials)), key=_cost)
    return bench.run(replace(best.policy, quiet_hours=wishes.quiet_hours)) if wishes.quiet_hours else best


def ruled_loud(archive: Archive) -> Iterator[str]:
    """The conditions, of any age, that must speak only because of a ruling. A policy's pins carry them to any gate."""
    for id, rulings in archive.rulings.by_condition().items():
        is_act = any(it.grade == "act" for it in standing(it for it in rulings if it.rank))
        cards = at_issue(cards_of(archive, id)) if is_act else ()
        is_misread = any(card.reading and "act" not in card.reading.plausible for card in cards)
        if is_misread or any(ruling.mark == "wanted" for ruling in rulings):
            yield id


def _cost(trial: Trial) -> int:
    """A delayed alarm costs as much as an interruption, so that sparing one blip cannot hold up every outage."""
    return trial.interruptions + sum(bool(fate.delay) for fate in trial.fates)


def _steps(bench: Bench, rollup_after: int | None) -> Iterator[list[dict[str, Any]]]:
    """A minimum gap and a daily limit are never tried: they drop whatever comes next, so only luck makes them safe."""
    yield [{"min_grade": "watch"}, {"min_grade": "act"}]
    yield [{"reminder_hours": tuple(hours for hours in bench.limits.reminder_hours if hours)}]
    yield [{"rollup_after": rollup_after}] if rollup_after else []
    yield [{"recovery_minutes": minutes} for minutes in _RECOVERY_MINUTES]
    yield [{"debounce_minutes": LONGEST_DELAY_MINUTES}]


def _made_safe(bench: Bench, policy: Policy) -> Trial | None:
    """The policy, with the conditions that it would fail put on the do-not-silence list; None if that is not enough."""
    trial = bench.run(policy)
    if any(_too_late(probe.delay) for probe in trial.probes):
        return None
    if at_risk := _at_risk(trial):
        trial = bench.run(policy.never_silencing(at_risk))
    return None if _at_risk(trial) else trial


def _at_risk(trial: Trial) -> list[str]:
    return [fate.alarm.condition.id for fate in trial.fates if _too_late(fate.delay)]


def _too_late(delay: int | None) -> bool:
    return delay is None or delay > LONGEST_DELAY_MINUTES * MINUTE
