"""The review as a page: short for the terminal, whole for Markdown."""

from dataclasses import replace

from audit.commands.gate.view import gate_sections
from audit.commands.review import verdict
from audit.commands.review.evidence import evidence_sections, turnover_sentence
from audit.commands.review.figures import figures
from audit.model.review import Review
from audit.render.entries import condition_entry, findings_entry
from audit.render.page import Block, Entry, Page, Section, Table
from audit.render.summary import brief_page, coverage_section

CHANGES = "Change these first"
MISSED = "Real alarms that were easy to miss"
PATTERNS = "Patterns to fix"


def review_page(review: Review) -> Page:
    audit = review.audit
    sections = [
        *_opening(review, [verdict.change_entry(change) for change in review.changes]),
        Section(f"Against {verdict.month_name(review.previous)}", _comparison(review)),
        *(Section(figure.title, [figure.table]) for figure in figures(review)),
        *evidence_sections(review),
        Section(PATTERNS, [findings_entry([finding], audit) for finding in audit.findings]),
        Section("Every condition", [condition_entry(condition, audit) for condition in audit.conditions]),
        coverage_section(audit),
    ]
    return Page(verdict.review_title(review), verdict.verdict(review), sections)


def screen_page(review: Review, *, brief: bool = False) -> Page:
    if brief:
        return replace(brief_page(review.audit), title=verdict.review_title(review), answer=verdict.verdict(review))
    sections = [
        *_opening(review, [replace(verdict.change_entry(it), quote="", link=None) for it in review.changes]),
        Section(f"Against {verdict.month_name(review.previous)}", [*_comparison(review), turnover_sentence(review)]),
        coverage_section(review.audit),
    ]
    return Page(verdict.review_title(review), verdict.verdict(review), sections)


def _opening(review: Review, changes: list[Entry]) -> list[Section]:
    missed = [condition_entry(condition, review.audit) for condition in review.missed]
    return [
        Section(CHANGES, [*changes, verdict.changes_note(review)]),
        Section(MISSED, [verdict.missed_note(review), *missed], most=3),
        *gate_sections(review.gate),
    ]


def _comparison(review: Review) -> list[Block]:
    rows = [
        (it.label, f"{it.now} ({it.now_basis})", f"{it.before} ({it.before_basis})", it.trend)
        for it in verdict.tiles(review)
    ]
    names = (verdict.month_name(review.month), verdict.month_name(review.previous))
    return [Table(("Figure", *names, "Trend"), rows), verdict.comparison_note(review)]
