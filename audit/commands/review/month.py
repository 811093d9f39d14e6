"""The monthly review: audit a month and the one before it, and measure what the owner should change."""

from collections import defaultdict
from dataclasses import replace

from audit.commands.gate.summary import review_gate
from audit.delivery.ladder import ladder_words
from audit.errors import AuditError, UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.measures import interruptions, reading
from audit.measures.load import measure_load, sleeping_hours
from audit.measures.months import compare, measure_turnover
from audit.measures.periods import measure_held
from audit.measures.references import measure_references
from audit.model.review import Held, Month, Review
from audit.model.time import HOUR, Window
from audit.pipeline import Auditor, auditing
from audit.text.dates import month_of, parse_time
from audit.text.phrases import day


def run_review(workspace: Workspace, query: Query, month: str | None = None) -> Review:
    """`month` is any way of naming a moment in it. The query's own `since` and `until` are not used."""
    window = _month_named("last month" if month is None else month, workspace, query)
    with auditing(workspace, query, _month_before(window).since) as auditor:
        if month is None and auditor.identity.source != "account" and auditor.last_seen:
            window = _last_covered(auditor, month_of(auditor.last_seen - 1, window.zone))
        return _review(auditor, window)


def _month_named(words: str, workspace: Workspace, query: Query) -> Window:
    now, zone = workspace.now(), workspace.zone(query.tz)
    try:
        window = month_of(parse_time(words, now, zone), zone)
    except UsageError:
        raise UsageError(f"{words!r} does not name one month. Write it like 2026-11, nov or 'last month'.") from None
    if window.since > now:
        raise UsageError(f"{window.local(window.since):%B %Y} has not begun. Name this month or an earlier one.")
    return window


def _month_before(window: Window) -> Window:
    return month_of(window.since - 1, window.zone)


def _last_covered(auditor: Auditor, latest: Window) -> Window:
    """An export made on the 3rd is for reviewing the month before, not those three days."""
    held = {window: _held(auditor, window) for window in (latest, _month_before(latest))}
    return max(held, key=lambda window: (held[window].whole, held[window].whole or held[window].days))


def _held(auditor: Auditor, window: Window) -> Held:
    slack = auditor.workspace.thresholds.stale_archive_hours * HOUR
    return measure_held(window, auditor.scope.chats.values(), auditor.archive.chats.reach(), slack)


def _review(auditor: Auditor, window: Window) -> Review:
    archive, limits = auditor.archive, auditor.workspace.thresholds
    history = _watermarks(auditor, _month_before(window).since)
    # Both months' cards are grouped before either is audited, so that a condition has one id in both.
    auditor.prepare(replace(window, since=_month_before(window).since))
    month = _month(auditor, window, history)
    audit = month.audit
    if not (month.held.days or audit.coverage.messages or audit.coverage.gaps):
        raise AuditError(_nothing_held(month))
    previous = _month(auditor, _month_before(window), history)

    earlier = archive.conditions.seen_before(
        previous.audit.window.since, audit.rooms.keys() | previous.audit.rooms.keys()
    )
    replied, reacted = archive.talk.replied_to(), archive.talk.reacted_to()
    responded = replied | reacted
    missed = interruptions.missed_alarms(audit)
    comparable = month.held.whole and previous.held.whole
    return Review(
        month=month,
        previous=previous,
        comparisons=compare(month, previous),
        turnover=measure_turnover(audit, previous.audit, earlier) if comparable else None,
        changes=interruptions.best_changes(audit, sleeping_hours(limits), ladder_words(limits)),
        missed=tuple(condition for condition in missed if condition.verdict != "unsure"),
        maybe_missed=tuple(condition for condition in missed if condition.verdict == "unsure"),
        claims=interruptions.claims_against_merit(audit.cards),
        worst=interruptions.worst_faults(audit),
        read_times=reading.measure_read_times(audit, history),
        receptions=tuple(reading.measure_receptions(audit, replied, reacted)),
        acted_on=tuple(it for it in audit.conditions if any(reading.is_among(j.card, responded) for j in it.cards)),
        load=measure_load(audit, month.held, archive.messages.arrivals(window, audit.rooms), limits),
        references=measure_references(audit, month.held),
        gate=review_gate(auditor.workspace, audit, archive.messages.answered()),
    )


def _watermarks(auditor: Auditor, since: int) -> reading.Watermarks:
    history = defaultdict(list)
    for mark in auditor.archive.watermarks.history(since):
        if mark.room in auditor.scope:
            history[mark.room].append(mark)
    return dict(history)


def _month(auditor: Auditor, window: Window, history: reading.Watermarks) -> Month:
    seen_by = reading.pull_nearest(window, history)
    audit = auditor.audit(window, seen_by)
    hours = sleeping_hours(auditor.workspace.thresholds)
    return Month(
        audit=audit,
        held=_held(auditor, window),
        read_as_of=seen_by,
        undeserved=interruptions.measure_undeserved(audit.conditions, audit),
        asleep=sum(window.local(judged.card.at).hour in hours for judged in audit.cards),
    )


def _nothing_held(month: Month) -> str:
    window, reach = month.audit.window, month.audit.coverage.reach.values()
    since, until = min(it.since or 0 for it in reach), max(it.until or 1 for it in reach)
    return (
        f"The archive holds nothing from {window.local(window.since):%B %Y}. "
        f"It covers {day(since, window)} to {day(until - 1, window)}: name one of those months with --month."
    )
