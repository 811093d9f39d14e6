"""How rulings outrank the judge, and when they reopen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from audit.adjudication.extent import Extent
from audit.adjudication.regrade import regrade
from audit.delivery.episodes import is_all_clear, is_firing
from audit.model.cards import LOUDNESS, SEVERITY
from audit.model.conditions import LLM, OWNER, Judged, Mark, Ruling


class Ruled(NamedTuple):
    cards: list[Judged]
    ruling: Ruling | None
    marks: frozenset[Mark]
    reopened: bool


class _Word(NamedTuple):
    """What the rulings make of one card."""

    ruling: Ruling | None
    """The ruling that grades it."""
    exceeded: Ruling | None
    """A ruling by the owner or an agent that would have, were the card not worse than it knew."""


def apply_rulings(cards: list[Judged], rulings: Sequence[Ruling], worse_factor: float) -> Ruled:
    """Each card takes the grade of the highest ruling that reaches it. `rulings` come oldest first."""
    if not rulings:
        return Ruled(cards, None, frozenset(), False)
    extents = [Extent(ruling, worse_factor) for ruling in rulings]
    misread = {seen.template for ruling in rulings for seen in ruling.seen if seen.misread}
    words: dict[object, _Word] = {}
    ruled, graded, reopened = [], [], False
    for judged in cards:
        card = judged.card
        alike = (card.wording.id, card.figures, judged.grade, judged.plausible)
        if alike not in words:
            words[alike] = _Word(None, None) if is_recovery(judged, misread) else _word_on(judged, extents)
        ruling, exceeded = words[alike]
        if ruling and ruling.grade:
            judged = regrade(judged, ruling.grade, ruling.by, _reason(ruling))
            graded.append((judged, ruling))
        if exceeded:
            # A backfill may bring a worse card from long ago. It keeps its grade, but nothing has got worse.
            since = card.at >= exceeded.last_at
            reopened |= since
            reason = f"{'Reopened: this' if since else 'This'} is worse than what was ruled {exceeded.grade}."
            judged = judged._replace(reason=f"{reason} {judged.reason}".rstrip())
        ruled.append(judged)

    latest = {extent.ruling.mark: extent for extent in extents if extent.ruling.mark}
    marks = frozenset(mark for mark, extent in latest.items() if not _has_lapsed(extent, ruled))
    return Ruled(ruled, _speaking(graded), marks, reopened or len(marks) < len(latest))


def is_recovery(judged: Judged, misread: Collection[str] = ()) -> bool:
    """A tool's own "resolved" field is a fact. The judge's reading stands unless a ruling names it as a misreading."""
    wording = judged.card.wording
    return wording.status == "resolved" or (judged.grade == "resolved" and wording.template not in misread)


def _word_on(judged: Judged, extents: Sequence[Extent]) -> _Word:
    card, exceeded = judged.card, None
    for extent in _in_order(extents, card.wording.template):
        ruling = extent.ruling
        if ruling.grade == "resolved" and not _may_be_over(judged, extent):
            continue
        if has_outgrown(judged, extent):
            exceeded = exceeded or (ruling if ruling.rank else None)
            if SEVERITY[judged.grade] >= SEVERITY[ruling.grade]:
                continue
        # Other judges grade the worst card. Their `act` on a disk at 99% says nothing about its days at 81%.
        if ruling.by != OWNER and SEVERITY[ruling.grade] > SEVERITY[judged.grade] and extent.is_milder(card):
            continue
        return _Word(ruling, exceeded)
    return _Word(None, exceeded)


def _in_order(extents: Sequence[Extent], template: str) -> list[Extent]:
    """The owner's latest grade, then an agent's latest, then an LLM's answers in the order that it gave them.

    After a merge, a ruling that was made on this very wording goes before a later one that was not.
    """
    graded = sorted((it for it in extents if it.ruling.grade), key=lambda it: template in it.templates)
    latest = {extent.ruling.rank: extent for extent in graded}
    answers = sorted((it for it in graded if it.ruling.by.startswith(LLM)), key=lambda it: template not in it.templates)
    return [latest[rank] for rank in sorted(latest, reverse=True) if rank] + answers


def _may_be_over(judged: Judged, extent: Extent) -> bool:
    """Calling one card a recovery must not erase the faults beside it."""
    wording = judged.card.wording
    meant = extent.templates if extent.ruling.by == OWNER else {extent.worst_template}
    return wording.template in meant and wording.status not in ("firing", "failed")


def has_outgrown(judged: Judged, extent: Extent) -> bool:
    """Nothing is buried by `act`, nor by `fyi` on a report that is surely routine however its figures grow."""
    grade = extent.ruling.grade
    return grade != "act" and not (grade == "fyi" and is_all_clear(judged)) and extent.is_exceeded_by(judged.card)


def _has_lapsed(extent: Extent, cards: Sequence[Judged]) -> bool:
    ruling = extent.ruling
    if ruling.mark == "fixed":
        return any(is_firing(judged) and judged.card.at > ruling.at for judged in cards)
    since = (judged for judged in cards if judged.card.at >= ruling.last_at)
    return any(not is_all_clear(judged) and extent.is_exceeded_by(judged.card) for judged in since)


def _speaking(graded: Sequence[tuple[Judged, Ruling]]) -> Ruling | None:
    """The ruling on the card that leads. Its quote is kept only if the link to that card will show it."""
    if not graded:
        return None
    lead, ruling = max(reversed(graded), key=lambda it: (SEVERITY[it[0].grade], LOUDNESS[it[0].card.claimed]))
    return ruling if ruling.quote in lead.card.text else replace(ruling, quote="")


def rulings_in_force(
    stored: Mapping[str, Sequence[Ruling]], llm: str | None, pulled_at: int | None
) -> dict[str, list[Ruling]]:
    """An LLM's answers count only while it is the judge.

    A report ends at the last pull, `pulled_at`. A "fixed" that was said since then must still close its episode.
    """
    return {
        id: [
            replace(it, at=min(it.at, pulled_at)) if it.mark == "fixed" and pulled_at else it
            for it in rulings
            if it.rank or it.by == llm
        ]
        for id, rulings in stored.items()
    }


def _reason(ruling: Ruling) -> str:
    ruled = f"{'You' if ruling.by == OWNER else ruling.by} ruled it {ruling.grade}"
    return f"{ruled}: {ruling.note.rstrip('.')}." if ruling.note else f"{ruled}."
