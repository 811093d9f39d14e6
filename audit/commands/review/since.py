"""What a review opens with: whether the fixes held, and what is new since the one before."""

from collections.abc import Sequence

from audit.commands.review.evidence import turnover_sentence
from audit.commands.review.verdict import missed_note, period_name
from audit.commands.verify.view import fix_entry, fixes_sentence
from audit.model.conditions import Condition
from audit.model.review import Review
from audit.render.causes import by_cause, short_entries
from audit.render.entries import listed_tag
from audit.render.page import Section
from audit.text.phrases import day


def sections(review: Review, most: int | None = None) -> list[Section]:
    """Each is a sentence and then its entries. `most` folds neither a fix that failed nor an open alarm."""
    audit, turnover, fresh = review.audit, review.turnover, news(review)
    fixes = [fix_entry(fix, audit.window) for fix in review.fixes]
    failed = sum(fix.answer in ("relapsed", "replaced") for fix in review.fixes)
    back = {it.id for it in turnover.back} if turnover else set()
    entries = short_entries(fresh, audit, lambda it: listed_tag(it) + ", back" * (it.id in back))
    calm = " None is a fault or was framed as one." * bool(
        turnover and (turnover.new or turnover.back) and not (fresh or fixes)
    )
    return [
        Section(
            f"Fixes, as of {day(review.fixes_as_of - 1, audit.window)}",
            [fixes_sentence(review.fixes), *fixes],
            most and max(most, failed),
        ),
        Section(
            f"New since {period_name(review.previous)}",
            [turnover_sentence(review) + calm, *entries],
            most and room_for(fresh, most),
        ),
    ]


def news(review: Review) -> list[Condition]:
    """The faults and false alarms that are new, or back, worst first. One that was fixed is with the fixes."""
    if review.turnover is None:
        return []
    listed = {it.id for it in (*review.turnover.new, *review.turnover.back)}
    listed -= {fix.condition.id for fix in review.fixes}
    return [it for it in review.audit.conditions if it.id in listed and _is_notable(it)]


def missed_besides(review: Review, most: int) -> tuple[str, list[Condition]]:
    """A note, and the alarms that were easy to miss but for those that `sections` has shown as new."""
    fresh = news(review)
    shown = {condition.id for cause in by_cause(fresh)[: room_for(fresh, most)] for condition in cause}
    others = [condition for condition in review.missed if condition.id not in shown]
    return missed_note(review, above=len(review.missed) - len(others)), others


def room_for(conditions: Sequence[Condition], most: int) -> int:
    """In entries."""
    return max(most, sum(any(it.needs_owner for it in cause) for cause in by_cause(conditions)))


def _is_notable(condition: Condition) -> bool:
    return condition.grade in ("act", "watch", None) or condition.in_doubt or condition.verdict == "overstated"
