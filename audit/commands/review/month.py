"""The review: audit a month or a week and the one before it, and measure what the owner should change."""

from collections import defaultdict
from dataclasses import replace

from audit.commands.gate.summary import review_gate
from audit.commands.review.verdict import name_of
from audit.commands.verify.fixes import check_fixes, reach_for_fixes
from audit.delivery.ladder import ladder_words
from audit.errors import AuditError, UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.measures import interruptions, reading
from audit.measures.load import measure_load, sleeping_hours
from audit.measures.months import compare, measure_turnover
from audit.measures.periods import measure_held
from audit.measures.references import measure_references
from audit.model.review import HeldStretch, Period, Review, Unit
from audit.model.time import HOUR, Window
from audit.pipeline import Auditor, auditing
from audit.render.causes import by_cause
from audit.text.dates import month_of, parse_time, week_of
from audit.text.phrases import day

_CALENDAR = {"month": month_of, "week": week_of}
_EXAMPLES = {"month": "2026-11, nov or 'last month'", "week": "2026-W48, '25 Nov' or 'this week'"}


def run_review(workspace: Workspace, query: Query, month: str | None = None, week: str | None = None) -> Review:
    """`month` or `week` is any way of naming a moment in it; an empty `week` is the last whole one.

    The query's own `since` and `until` are not used.
    """
    if month is not None and week is not None:
        raise UsageError("Review a month or a week: give --month or --week, not both.")
    unit: Unit = "month" if week is None else "week"
    named = month if week is None else week or None
    query = replace(query, since=None, until=None)
    window = _named(f"last {unit}" if named is None else named, unit, workspace, query)
    with workspace.archive() as archive:
        since = reach_for_fixes(archive, _before(window, unit).since)
    with auditing(workspace, query, since) as auditor:
        if named is None and auditor.identity.source != "account" and auditor.last_seen:
            window = _last_covered(auditor, _CALENDAR[unit](auditor.last_seen - 1, window.zone), unit)
        return _review(auditor, window, unit)


def _named(words: str, unit: Unit, workspace: Workspace, query: Query) -> Window:
    now, zone = workspace.now(), workspace.zone(query.tz)
    try:
        window = _CALENDAR[unit](parse_time(words, now, zone), zone)
    except UsageError:
        raise UsageError(f"{words!r} does not name one {unit}. Write it like {_EXAMPLES[unit]}.") from None
    if window.since > now:
        raise UsageError(f"{name_of(window, unit, year=True)} has not begun. Name this {unit} or an earlier one.")
    return window


def _before(window: Window, unit: Unit) -> Window:
    return _CALENDAR[unit](window.since - 1, window.zone)


def _last_covered(auditor: Auditor, latest: Window, unit: Unit) -> Window:
    """An export made on the 3rd is for reviewing the month before, not those three days."""
    held = {window: _held(auditor, window) for window in (latest, _before(latest, unit))}
    return max(held, key=lambda window: (held[window].whole, held[window].whole or held[window].days))


def _held(auditor: Auditor, window: Window) -> HeldStretch:
    slack = auditor.workspace.thresholds.stale_archive_hours * HOUR
    return measure_held(window, auditor.scope.chats.values(), auditor.archive.chats.reach(), slack)


def _review(auditor: Auditor, window: Window, unit: Unit) -> Review:
    archive, limits, before = auditor.archive, auditor.workspace.thresholds, _before(window, unit)
    history = _watermarks(auditor, before.since)
    # All cards are grouped before either period is audited, so that a condition has one id throughout.
    auditor.prepare(replace(window, since=before.since))
    fixes = check_fixes(auditor).fixes if any(it.mark == "fixed" for it in archive.rulings.all()) else ()
    period = _period(auditor, window, unit, history)
    audit = period.audit
    if not (period.held.days or audit.coverage.messages or any(gap.chat_id for gap in audit.coverage.gaps)):
        raise AuditError(_nothing_held(period))
    previous = _period(auditor, before, unit, history)

    earlier = archive.conditions.seen_before(
        previous.audit.window.since, audit.rooms.keys() | previous.audit.rooms.keys()
    )
    replied, reacted = archive.talk.replied_to(), archive.talk.reacted_to()
    responded = replied | reacted
    missed = interruptions.missed_alarms(audit)
    held = {fix.condition.id for fix in fixes if fix.why == "gone"}
    unfixed = tuple(condition for condition in audit.conditions if condition.id not in held)
    turnover = measure_turnover(audit, previous.audit, earlier) if previous.held.whole else None
    return Review(
        period=period,
        previous=previous,
        comparisons=compare(period, previous),
        turnover=replace(turnover, gone=()) if turnover and not period.held.whole else turnover,
        fixes=fixes,
        fixes_as_of=auditor.as_of(auditor.window()),
        changes=interruptions.best_changes(by_cause(unfixed), audit, sleeping_hours(limits), ladder_words(limits)),
        missed=tuple(condition for condition in missed if condition.verdict != "unsure"),
        maybe_missed=tuple(condition for condition in missed if condition.verdict == "unsure"),
        claims=interruptions.claims_against_merit(audit.cards),
        worst=interruptions.worst_faults(audit),
        read_times=reading.measure_read_times(audit, history),
        receptions=tuple(reading.measure_receptions(audit, replied, reacted)),
        acted_on=tuple(it for it in audit.conditions if any(j.card.is_among(responded) for j in it.cards)),
        load=measure_load(audit, period.held, archive.messages.arrivals(window, audit.rooms), limits),
        references=measure_references(audit, period.held),
        gate=review_gate(auditor.workspace, audit, archive.messages.answered()),
    )


def _watermarks(auditor: Auditor, since: int) -> reading.Watermarks:
    history = defaultdict(list)
    for mark in auditor.archive.watermarks.history(since):
        if mark.room in auditor.scope:
            history[mark.room].append(mark)
    return dict(history)


def _period(auditor: Auditor, window: Window, unit: Unit, history: reading.Watermarks) -> Period:
    seen_by = reading.pull_nearest(window, history)
    audit = auditor.audit(window, seen_by)
    hours = sleeping_hours(auditor.workspace.thresholds)
    return Period(
        unit=unit,
        audit=audit,
        held=_held(auditor, window),
        read_as_of=seen_by,
        undeserved=interruptions.measure_undeserved(audit.conditions, audit),
        asleep=sum(window.local(judged.card.at).hour in hours for judged in audit.cards),
    )


def _nothing_held(period: Period) -> str:
    window, reach, unit = period.audit.window, period.audit.coverage.reach.values(), period.unit
    since, until = min(it.since or 0 for it in reach), max(it.until or 1 for it in reach)
    return (
        f"The archive holds nothing from {name_of(window, unit, year=True)}. "
        f"It covers {day(since, window)} to {day(until - 1, window)}: name one of those {unit}s with --{unit}."
    )
