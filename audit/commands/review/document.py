"""The review as JSON: the report's keys, `review` for what only a review measures, and `previous`."""

from collections.abc import Iterable
from dataclasses import asdict

from audit.commands.gate.view import gate_json
from audit.commands.review.since import news
from audit.commands.review.verdict import change_entry, verdict
from audit.commands.verify.view import fix_json
from audit.measures.months import figures_of
from audit.model.conditions import Condition
from audit.model.review import Change, Period, ReadTime, Review
from audit.render.document import Json, audit_json, iso, room_key_json


def review_json(review: Review, *, brief: bool = False) -> Json:
    measured = _period_json(review.period) | {
        "fixes": [fix_json(fix, review.audit.window) for fix in review.fixes],
        "new": review.turnover and [condition.id for condition in news(review)],
        "trends": {it.name: it.trend for it in review.comparisons},
        "changes": [_change_json(change) for change in review.changes],
        "missed": [condition.id for condition in review.missed],
        "maybe_missed": [condition.id for condition in review.maybe_missed],
        "gate": gate_json(review.gate),
    }
    return audit_json(review.audit, brief=brief) | {
        "headline": " ".join(verdict(review)),
        "review": measured if brief else measured | _evidence_json(review),
        "previous": _previous_json(review.previous),
    }


def _period_json(period: Period) -> Json:
    window, held = period.audit.window, period.held
    return {
        "month": f"{window.local(window.since):%Y-%m}",
        "week": f"{window.local(window.since):%G-W%V}" if period.unit == "week" else None,
        "complete": held.whole,
        "held": {"since": iso(held.since, window), "until": iso(held.until, window)} if held.days else None,
        "unread_as_of": iso(period.read_as_of, window) if held.days else None,
        "figures": figures_of(period),
        "undeserved": period.undeserved._asdict() if held.days else None,
    }


def _previous_json(period: Period) -> Json:
    audit = audit_json(period.audit, brief=True)
    counts = {key: audit[key] if period.held.days else None for key in ("urgency", "unread")}
    return {"window": audit["window"], "coverage": audit["coverage"], **counts, **_period_json(period)}


def _change_json(change: Change) -> Json:
    return {
        "source": change.source.name,
        "conditions": [condition.id for condition in change.conditions],
        "remedy": change.remedy,
        "next_step": change_entry(change).step,
        "undeserved": change.cards._asdict(),
        "sleeping_hours_cards": change.asleep,
    }


def _evidence_json(review: Review) -> Json:
    turnover, references = review.turnover if review.period.held.whole else None, review.references
    return {
        "turnover": turnover and {name: _named(getattr(turnover, name)) for name in ("new", "back", "gone")},
        "claims": review.claims,
        "read_times": [_read_time_json(time) for time in review.read_times],
        "responses": [reception._asdict() for reception in review.receptions],
        "acted_on": [condition.id for condition in review.acted_on],
        "references": asdict(references) | {"broken": [source.name for source in references.broken]},
        "by_day": {day.isoformat(): classes for day, classes in review.load.by_day.items()},
        "by_weekday_and_hour": review.load.by_hour,
    }


def _named(conditions: Iterable[Condition]) -> list[Json]:
    return [{"id": it.id, "title": it.title, "count": len(it.cards)} for it in conditions]


def _read_time_json(time: ReadTime) -> Json:
    return {
        "room": room_key_json(time.room.key) if time.room else None,
        "claimed": time.claimed,
        "cards": time.cards,
        "still_unread": time.waiting,
        "median_seconds": {"at_least": time.at_least, "at_most": time.at_most},
    }
