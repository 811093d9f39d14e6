"""Whether a fix held."""

from audit.commands.verify.outcome import Deliveries, Verification
from audit.render.document import Json, condition_json, frame_json, iso
from audit.render.entries import condition_entry
from audit.render.page import Facts, Page, Section, Table
from audit.render.summary import coverage_section, title_for
from audit.text.phrases import count, moment, share, span


def verify_page(found: Verification) -> Page:
    audit, window, relapse = found.audit, found.audit.window, found.relapse
    fix_day = window.local(found.fixed_at).date()
    facts = {
        "Condition": f"{found.condition.title} (id {found.condition.id})",
        "Source": found.condition.source.name,
        "Fixed": f"{moment(found.fixed_at, window)} ({window.zone.key})",
        "Before": _tally(found.before),
        "After": _tally(found.after),
        "Relapse": (relapse and audit.link(relapse.card)) or "",
        "Real alarms": _real_alarms(found),
    }
    days = [
        (f"{day.day} {day:%b}", it.deliveries, it.runs, share(it.runs_with_it, it.runs), "← fix" * (day == fix_day))
        for day, it in found.by_day.items()
    ]
    sections = [
        Section("", [Facts(facts)]),
        Section("New since the fix", [condition_entry(it, audit) for it in found.replacements], most=3),
        Section("By day", [Table(("Day", "Deliveries", "Delivered runs", "Share", ""), days)]),
        coverage_section(audit),
    ]
    return Page(title_for("Fix check", audit), [_answer(found)], sections)


def verify_json(found: Verification) -> Json:
    window, relapse, alarms = found.audit.window, found.relapse, found.real_alarms
    return frame_json(found.audit) | {
        "headline": _answer(found),
        "answer": found.answer,
        "why": found.why,
        "condition": condition_json(found.condition, window),
        "fixed_at": iso(found.fixed_at, window),
        "observed_seconds": found.observed,
        "needed_seconds": found.needed,
        "relapsed_at": iso(relapse.card.at if relapse else None, window),
        "replaced_by": [condition_json(it, window) for it in found.replacements],
        "before": _tally_json(found.before),
        "after": _tally_json(found.after),
        "real_alarms": {
            "before": len(alarms.before),
            "after": len(alarms.after),
            "still_arrive": True if alarms.after else None,
        },
        "by_day": ({"day": day.isoformat()} | _tally_json(tally) for day, tally in found.by_day.items()),
    }


def _answer(found: Verification) -> str:
    window, (before, after) = found.audit.window, found.deliveries
    observed, needed = span(found.observed), span(found.needed)
    match found.why:
        case "gone":
            alive = f"The source delivered {count(found.after.runs, 'run')} since."
            return f"Held: none in the {observed} since the fix, against {len(before):,} before. {alive}"
        case "reframed":
            return (
                f"Held: it is no longer framed {before[-1].card.claimed}. It still arrives, with the right urgency: "
                f"{count(len(after), 'card')} since the fix."
            )
        case "came-back":
            first, last = after[0].card.at, after[-1].card.at
            more = f"{len(after):,} cards have come since the fix, the last on {moment(last, window)}."
            earned = " Each one earned its interruption." * all(judged.deserved for judged in after)
            relapsed = f"Relapsed on {moment(first, window)}, {span(first - found.fixed_at)} after the fix."
            return f"{relapsed} {more}{earned}" if len(after) > 1 else relapsed
        case "new-fault":
            return f"Replaced by another fault: it has not come back, but this is new: “{found.replacements[0].title}”"
        case "ungraded":
            return "Cannot tell: the source's cards since the fix could not be graded. Run `forum-audit doctor`."
        case "no-baseline":
            return "Cannot tell: it has no card before the fix to compare with. Check --fixed-at and --since."
        case "too-soon":
            return (
                f"Cannot tell yet: the archive holds {observed} since the fix, and at its cadence it takes {needed} of "
                f"quiet to know. Check again after {moment(found.fixed_at + found.needed, window)}."
            )
        case "source-silent":
            last = (found.source_cards.after or found.source_cards.before)[-1].card.at
            return (
                f"Cannot tell: the whole source has been silent since {moment(last, window)}, and a dead job looks the "
                "same as a fixed one. Check its own run log."
            )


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
