"""The review as one HTML file."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from audit.commands.gate.view import gate_sections
from audit.commands.review import page, since, verdict
from audit.commands.review.charts import CHARTS
from audit.commands.review.evidence import evidence_sections
from audit.commands.review.figures import figures
from audit.commands.review.svg import inline_svg
from audit.model.audit import Audit, Finding
from audit.model.conditions import Condition, Judged
from audit.model.review import Review
from audit.render.causes import by_cause, short_entries
from audit.render.entries import condition_entry, findings_entry
from audit.render.html import render_html
from audit.render.page import Entry
from audit.render.summary import coverage_section
from audit.text.phrases import moment

# So that the file stays small enough for a phone, each condition gets a share of these, up to its own limit.
_QUOTED_IN_ALL, _QUOTED_EACH = 3_000, 20
_LINKED_IN_ALL, _LINKED_EACH = 20_000, 1_000
_TEXT_LENGTH = 1_200
_OPENING = 4


class ShownCard(NamedTuple):
    when: str
    link: str | None
    facts: str
    text: str


class ShownCondition(NamedTuple):
    id: str
    entry: Entry
    cards: int
    quoted: list[ShownCard]
    linked: list[ShownCard]
    left_out: int


def render_review(review: Review, addressed: Callable[[str], str] = str) -> str:
    audit = review.audit
    findings: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in audit.findings:
        findings[finding.condition].append(finding)
    conditions = {it.id: _condition(it, audit, findings[it.id]) for it in audit.conditions}
    missed_note, missed = since.missed_besides(review, _OPENING)
    return render_html(
        "review/review.html",
        addressed,
        title=verdict.review_title(review),
        verdict=verdict.verdict(review),
        headings=page,
        since=since.sections(review, _OPENING),
        changes=[(it.cards.sounding, it.conditions[0].id, verdict.change_entry(it)) for it in review.changes],
        changes_note=verdict.changes_note(review),
        missed=[_missed(cause, audit) for cause in by_cause(missed)],
        missed_note=missed_note,
        previous=verdict.period_name(review.previous),
        tiles=verdict.tiles(review),
        tiles_note=verdict.comparison_note(review),
        figures=[(it, inline_svg(partial(CHARTS[it.kind], review), it.kind, it.title)) for it in figures(review)],
        evidence=[*gate_sections(review.gate), *evidence_sections(review)],
        conditions=conditions.values(),
        patterns=[
            findings_entry([finding], audit) for finding in audit.findings if finding.condition not in conditions
        ],
        coverage=coverage_section(audit),
    )


def _missed(cause: Sequence[Condition], audit: Audit) -> tuple[str, Entry, bool]:
    """The id that it links to, its entry, and whether several conditions share it."""
    first, *others = cause
    return first.id, short_entries(cause, audit)[0] if others else condition_entry(first, audit), bool(others)


def _condition(condition: Condition, audit: Audit, findings: Sequence[Finding]) -> ShownCondition:
    cards, conditions = condition.cards, len(audit.conditions)
    quoted = max(1, min(_QUOTED_EACH, _QUOTED_IN_ALL // conditions))
    shown = quoted + min(_LINKED_EACH, _LINKED_IN_ALL // conditions)
    # The card that speaks for the condition, those that deserved to interrupt, the first, then the newest.
    ranked = sorted(cards, key=lambda it: (it != condition.lead, not it.deserved, it is not cards[0], -it.card.at))

    def in_order(chosen: list[Judged]) -> list[ShownCard]:
        return [_card(judged, audit) for judged in sorted(chosen, key=lambda it: it.card.at)]

    entry = condition_entry(condition, audit, findings)
    left_out = len(ranked[shown:])
    return ShownCondition(
        condition.id, entry, len(cards), in_order(ranked[:quoted]), in_order(ranked[quoted:shown]), left_out
    )


def _card(judged: Judged, audit: Audit) -> ShownCard:
    card = judged.card
    flags = {"deserved": judged.deserved, "unread": judged.unread, "soundless": card.silent, "deleted": card.deleted}
    facts = [f"framed {card.claimed}", judged.grade or "ungraded", judged.verdict, *(it for it in flags if flags[it])]
    text = card.text if len(card.text) <= _TEXT_LENGTH else f"{card.text[:_TEXT_LENGTH]}…"
    return ShownCard(moment(card.at, audit.window), audit.link(card), " · ".join(filter(None, facts)), text)
