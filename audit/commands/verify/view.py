"""Whether a fix held."""

from collections import Counter
from collections.abc import Sequence

from audit.commands.verify.fixes import Fixes
from audit.commands.verify.outcome import Deliveries, Verification
from audit.commands.verify.words import answer_sentence
from audit.model.review import Fix, FixOutcome
from audit.model.time import Window
from audit.render.document import Json, condition_json, frame_json, iso
from audit.render.entries import condition_entry
from audit.render.page import Emphasis, Entry, Facts, Page, Section, Table, gap_lines
from audit.render.summary import coverage_section, title_for
from audit.text.phrases import count, listing, moment, share

_OUTCOMES: dict[FixOutcome, tuple[str, Emphasis]] = {
    "relapsed": ("relapsed", "alarm"),
    "replaced": ("gave way to another fault", "alarm"),
    "cannot-tell": ("cannot be judged", "doubt"),
    "held": ("held", "plain"),
}


def fixes_page(found: Fixes) -> Page:
    audit = found.audit
    sections = [
        Section("", [fix_entry(fix, audit.window) for fix in found.fixes]),
        Section("", gap_lines(audit.coverage.gaps)),
    ]
    more = ["`forum-audit verify ID` shows one day by day."] * bool(found.fixes)
    title = f"Fixes as of {moment(audit.as_of, audit.window)} ({audit.window.zone.key})"
    return Page(title, [fixes_sentence(found.fixes), *more], sections)


def fixes_json(found: Fixes) -> Json:
    fixes = (fix_json(fix, found.audit.window) for fix in found.fixes)
    return frame_json(found.audit) | {"headline": fixes_sentence(found.fixes), "fixes": fixes}


def fixes_sentence(fixes: Sequence[Fix]) -> str:
    if not fixes:
        return "No fix is recorded for these chats and dates. After making one, run `forum-audit rule ID --fixed`."
    outcomes = Counter(_OUTCOMES[fix.answer][0] for fix in fixes)
    if len(fixes) == 1:
        return f"The one fix {next(iter(outcomes))}."
    if len(outcomes) == 1:
        return f"{'Both' if len(fixes) == 2 else f'All {len(fixes):,}'} fixes {next(iter(outcomes))}."
    return f"Of {len(fixes):,} fixes, {listing([f'{number:,} {what}' for what, number in outcomes.items()])}."


def fix_entry(fix: Fix, window: Window) -> Entry:
    return Entry(
        title=fix.condition.title,
        tag=fix.answer.replace("-", " "),
        tone=_OUTCOMES[fix.answer][1],
        facts=f"fixed {moment(fix.at, window)} · id {fix.condition.id}",
        lines=[fix.finding[0].upper() + fix.finding[1:]],
        link=None if fix.answer == "held" else fix.link,
    )


def fix_json(fix: Fix, window: Window) -> Json:
    return {
        "condition": fix.condition.id,
        "title": fix.condition.title,
        "fixed_at": iso(fix.at, window),
        "answer": fix.answer,
        "why": fix.why,
        "relapsed_at": iso(fix.relapsed_at, window),
        "link": fix.link,
    }


def verify_page(found: Verification) -> Page:
    audit, window, relapse = found.audit, found.audit.window, found.relapse
    fix_day = window.local(found.fixed_at).date()
    facts = {
        "Condition": f"{found.condition.title} (id {found.condition.id})",
        "Source": found.condition.source.name,
        "Fixed": f"{moment(found.fixed_at, window)} ({window.zone.key})",
        "Before": _tally(found.before),
        "After": _tally(found.after) if found.observed or found.after.runs else "Unknown",
        "Relapse": (relapse and audit.link(relapse.card)) or "",
        "Real alarms": _real_alarms(found),
    }
    days = [
        (f"{day.day} {day:%b}", it.deliveries, it.runs, share(it.runs_with_it, it.runs), "← fix" * (day == fix_day))
        for day, it in found.by_day.items()
    ]
    sections = [
        Section("", [Facts(facts)]),
        Section("New since the fix", [condition_entry(it, audit) for it in found.since_fix.replacements]),
        Section("By day", [Table(("Day", "Deliveries", "Delivered runs", "Share", ""), days)]),
        coverage_section(audit),
    ]
    return Page(title_for("Fix check", audit), [answer_sentence(found)], sections)


def verify_json(found: Verification) -> Json:
    window, relapse, alarms = found.audit.window, found.relapse, found.real_alarms
    return frame_json(found.audit) | {
        "headline": answer_sentence(found),
        "answer": found.answer,
        "why": found.why,
        "condition": condition_json(found.condition, window),
        "fixed_at": iso(found.fixed_at, window),
        "observed_seconds": found.observed,
        "needed_seconds": found.needed,
        "relapsed_at": iso(relapse.card.at if relapse else None, window),
        "replaced_by": [condition_json(it, window) for it in found.since_fix.replacements],
        "before": _tally_json(found.before),
        "after": _tally_json(found.after),
        "real_alarms": {
            "before": len(alarms.before),
            "after": len(alarms.after),
            "still_arrive": True if alarms.after else None,
        },
        "by_day": ({"day": day.isoformat()} | _tally_json(tally) for day, tally in found.by_day.items()),
    }


def _tally(tally: Deliveries) -> str:
    if not tally.runs:
        return "The source delivered nothing."
    runs = f"{tally.runs_with_it:,} of the source's {count(tally.runs, 'delivered run')}"
    return f"{count(tally.deliveries, 'delivery', 'deliveries')}, in {runs} ({share(tally.runs_with_it, tally.runs)})"


def _real_alarms(found: Verification) -> str:
    before, after = found.real_alarms
    if after:
        last = moment(after[-1].card.at, found.audit.window)
        return f"Still arrive: {count(len(after), 'act card')} since the fix, the last on {last}."
    return (
        f"Unproven: the source sent {count(len(before), 'act card')} before the fix and none since. "
        "Make it fail once on purpose to be sure."
    )


def _tally_json(tally: Deliveries) -> Json:
    return tally._asdict() | {"share": tally.share}
