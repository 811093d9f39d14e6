"""The review as a page: short for the terminal, whole for Markdown."""

from dataclasses import replace

from audit.commands.gate.view import gate_sections
from audit.commands.review import since, verdict
from audit.commands.review.evidence import evidence_sections
from audit.commands.review.figures import figures
from audit.model.review import Review
from audit.render.causes import short_entries, whole_blocks
from audit.render.entries import condition_entry, findings_entry
from audit.render.page import Block, Entry, Page, Section, Table, gap_lines
from audit.render.summary import coverage_section
from audit.text.phrases import clip

CHANGES = "Change these first"
MISSED = "Real alarms that were easy to miss"
PATTERNS = "Patterns to fix"
_ON_SCREEN, _BRIEF, _BRIEF_TITLE = 3, 2, 80


def review_page(review: Review) -> Page:
    audit = review.audit
    missed = whole_blocks(review.missed, lambda it: condition_entry(it, audit))
    sections = [
        *since.sections(review),
        Section(CHANGES, [*map(verdict.change_entry, review.changes), verdict.changes_note(review)]),
        Section(MISSED, [verdict.missed_note(review), *missed]),
        *gate_sections(review.gate),
        _comparison(review),
        *(Section(figure.title, [figure.table]) for figure in figures(review)),
        *evidence_sections(review),
        Section(PATTERNS, [findings_entry([finding], audit) for finding in audit.findings]),
        Section("Every condition", [condition_entry(condition, audit) for condition in audit.conditions]),
        coverage_section(audit),
    ]
    return Page(verdict.review_title(review), verdict.verdict(review), sections)


def screen_page(review: Review, *, brief: bool = False) -> Page:
    """Short of the evidence, which the files hold."""
    changes = [replace(verdict.change_entry(it), quote="", link=None) for it in review.changes]
    sections = _brief_sections(review, changes) if brief else _screen_sections(review, changes)
    return Page(verdict.review_title(review), verdict.verdict(review), sections)


def _screen_sections(review: Review, changes: list[Entry]) -> list[Section]:
    audit = review.audit
    note, missed = since.missed_besides(review, _ON_SCREEN)
    entries = short_entries(missed, audit, lambda it: "in doubt" * it.in_doubt)
    return [
        *since.sections(review, _ON_SCREEN),
        Section(CHANGES, [*changes, verdict.changes_note(review)]),
        Section(MISSED, [note, *entries], most=since.room_for(missed, _ON_SCREEN)),
        *gate_sections(review.gate),
        _comparison(review),
        coverage_section(audit),
    ]


def _brief_sections(review: Review, changes: list[Entry]) -> list[Section]:
    _, missed = since.missed_besides(review, _BRIEF)
    fixes, new = since.sections(review, _BRIEF)
    still_open = short_entries((it for it in missed if it.needs_owner), review.audit)
    return [
        replace(fixes, blocks=[_shortened(it, with_jobs=False) for it in fixes.blocks]),
        replace(new, blocks=list(map(_shortened, new.blocks))),
        Section(CHANGES, [replace(it, facts="") for it in changes], _BRIEF),
        Section(MISSED, list(map(_shortened, still_open))),
        Section("", gap_lines(review.audit.coverage.gaps)),
    ]


def _shortened(block: Block, *, with_jobs: bool = True) -> Block:
    """One line. A short entry has `lines` only to name the jobs of a shared error."""
    if not isinstance(block, Entry):
        return block
    title = clip(block.title, _BRIEF_TITLE).replace(".…", ".")
    return Entry(title, block.tag, block.tone, lines=block.lines if with_jobs else ())


def _comparison(review: Review) -> Section:
    rows = [
        (it.label, f"{it.now} ({it.now_basis})", f"{it.before} ({it.before_basis})", it.trend)
        for it in verdict.tiles(review)
    ]
    now, before = verdict.period_name(review.period), verdict.period_name(review.previous)
    table = Table(("Figure", now, before, "Trend"), rows)
    return Section(f"Against {before}", [table, verdict.comparison_note(review)])
