"""How rulings outrank the judge, and when they reopen."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import chain
from typing import NamedTuple

from audit.adjudication.extent import Extent, Objection, Yardstick
from audit.adjudication.regrade import regrade
from audit.cards.wording import state_slots
from audit.delivery.episodes import is_all_clear, is_firing
from audit.model.cards import SEVERITY, Card
from audit.model.conditions import OWNER, Judged, Mark, Ruling, Seen

OBJECTIONS: dict[Objection, str] = {"worse": "is worse than", "new": "says something other than"}


class Refusal(NamedTuple):
    """A card that may be a fault, and that a ruling therefore does not reach."""

    judged: Judged
    ruling: Ruling
    objection: Objection


class Ruled(NamedTuple):
    """A condition's cards under its rulings."""

    cards: list[Judged]
    marks: frozenset[Mark]
    reopened: frozenset[int | None]
    """The ids of the rulings that later cards have outgrown."""
    graded: Mapping[tuple[int, int, int], Ruling]
    """By a card's place, the ruling that gave its grade."""
    held_back: Sequence[Refusal]


class _Word(NamedTuple):
    """What the rulings make of one card."""

    ruling: Ruling | None = None
    """The ruling that grades it."""
    refused: tuple[Ruling, Objection] | None = None
    """A ruling of higher rank that would have, and why it does not."""


def apply_rulings(cards: list[Judged], rulings: Sequence[Ruling], yardstick: Yardstick) -> Ruled:
    """Each card takes the grade of the highest ruling that reaches it. `rulings` come oldest first."""
    if not rulings:
        return Ruled(cards, frozenset(), frozenset(), {}, ())
    extents = [Extent(ruling, yardstick) for ruling in rulings]
    grades = _Grades(extents, cards)
    ruled, graded, reopened, held_back = [], {}, set(), []
    for judged in cards:
        ruling, refused = grades.word_on(judged)
        if ruling and ruling.grade:
            judged = regrade(judged, ruling.grade, ruling.by, _reason(ruling))
            graded[judged.place] = ruling
        if refused and (refused[1] == "worse" or is_firing(judged)):
            outgrown, objection = refused
            # A backfill may bring a worse card from long ago. It keeps its grade, but nothing has got worse.
            if since := judged.card.at >= outgrown.last_at:
                reopened.add(outgrown.id)
            reason = f"{'Reopened: this' if since else 'This'} {OBJECTIONS[objection]} what was ruled {outgrown.grade}."
            judged = judged._replace(reason=f"{reason} {judged.reason}".rstrip())
        if refused:
            held_back.append(Refusal(judged, *refused))
        ruled.append(judged)

    unaccepted = list(_unaccepted(ruled, [it for it in extents if it.ruling.mark == "accept"]))
    latest = {extent.ruling.mark: extent for extent in extents if extent.ruling.mark}
    lapsed = {mark for mark, extent in latest.items() if _has_lapsed(extent, ruled, unaccepted)}
    return Ruled(
        cards=ruled,
        marks=frozenset(latest.keys() - lapsed),
        reopened=frozenset(reopened | {latest[mark].ruling.id for mark in lapsed}),
        graded=graded,
        held_back=list({(it.judged.place, it.ruling.id): it for it in held_back + unaccepted}.values()),
    )


def routine_templates(cards: Mapping[str, Sequence[Judged]], rulings: Mapping[str, Sequence[Ruling]]) -> set[str]:
    """Of the conditions with rulings, the templates that have a surely harmless card."""
    return {it.card.wording.template for id in rulings for it in cards.get(id, ()) if it.plausible == {"fyi"}}


def superseded(extents: Sequence[Extent]) -> list[Extent]:
    """Of one condition's rulings, oldest first, those whose grade a later or higher one replaces on every card."""
    above: dict[object, list[Extent]] = defaultdict(list)
    replaced = []
    for extent in sorted(extents, key=lambda it: it.ruling.rank)[::-1]:
        if not extent.ruling.grade:
            continue
        keys = list(map(_key, extent.ruling.seen))
        rivals = chain(above[extent.worst_template], *(above[key] for key in keys[:1]))
        if any(other.includes(extent) for other in rivals):
            replaced.append(extent)
        else:
            for key in keys:
                above[key].append(extent)
    return replaced


def standing(rulings: Iterable[Ruling]) -> list[Ruling]:
    """Of one condition's rulings, oldest first, those that are not superseded."""
    yardstick = Yardstick(1, reading_of=lambda _: None)  # rulings are compared with each other, not with cards
    extents = [Extent(it, yardstick) for it in rulings]
    replaced = set(superseded(extents))
    return [it.ruling for it in extents if it not in replaced]


def _key(seen: Seen) -> object:
    """A ruling on one set of figures can replace only a ruling on the same set, so it is compared with no other."""
    return (seen.template, seen.ranges) if all(low == high for _, low, high in seen.ranges) else seen.template


class _Grades:
    """The grades that were given on one condition."""

    def __init__(self, extents: Sequence[Extent], cards: Sequence[Judged]) -> None:
        self._misread = {seen.template for it in extents for seen in it.ruling.seen if seen.misread}
        self._age = {extent: age for age, extent in enumerate(reversed(extents))}
        self._narrow: dict[object, list[Extent]] = defaultdict(list)
        self._wide: dict[tuple[int, str | None], list[Extent]] = defaultdict(list)
        """Latest first, by rank and a template that they were made on. Under None, all of that rank."""
        self._words: dict[object, _Word] = {}
        wide, sent = defaultdict(list), {(it.place, it.card.at): it.card for it in cards}
        for extent in (it for it in extents if it.ruling.grade):
            if extent.ruling.covers == "card":
                self._narrow[extent.ruling.place].append(extent)
            elif extent.ruling.covers == "twins":
                for template in extent.templates:
                    self._narrow[template].append(extent)
                card = sent.get((extent.ruling.place, extent.ruling.worst_at))
                if card and card.wording.template not in extent.templates:  # a new reader words it otherwise
                    self._narrow[_twinship(card)].append(extent)
            else:
                wide[extent.ruling.rank].append(extent)
        # An agent still speaks for the cards that have outgrown the owner's word, so only its own rank replaces it.
        for rank, own in wide.items():
            replaced = set(superseded(own))
            for extent in (it for it in reversed(own) if it not in replaced):
                for key in (None, *extent.templates):
                    self._wide[rank, key].append(extent)
        self._ranks = sorted({extent.ruling.rank for extent in extents}, reverse=True)

    def word_on(self, judged: Judged) -> _Word:
        alike = judged.place if judged.place in self._narrow else _likeness(judged)
        if alike not in self._words:
            self._words[alike] = _Word() if is_recovery(judged, self._misread) else self._first_to_reach(judged)
        return self._words[alike]

    def _in_order(self, judged: Judged) -> Iterator[Extent]:
        """By rank; then a ruling that was made on this very wording before one that was not; then the latest."""
        card, template, age = judged.card, judged.card.wording.template, self._age.__getitem__
        twins = (extent for extent in self._narrow.get(template, ()) if extent.was_made_on(card))
        on_it = sorted((*self._narrow.get(judged.place, ()), *self._narrow.get(_twinship(card), ()), *twins), key=age)
        reader = card.reading and card.reading.judge  # an LLM's word on this very card beats its word on the condition
        for rank in self._ranks:
            own = merge([it for it in on_it if it.ruling.rank == rank], self._wide.get((rank, template), ()), key=age)
            others = (it for it in self._wide.get((rank, None), ()) if template not in it.templates)
            yield from (extent for extent in chain(own, others) if extent.ruling.by != reader)

    def _first_to_reach(self, judged: Judged) -> _Word:
        refused = None
        for extent in self._in_order(judged):
            ruling = extent.ruling
            if ruling.grade == "resolved" and not _may_be_over(judged, extent):
                continue
            if SEVERITY[ruling.grade] > SEVERITY[judged.grade] and not _raises(extent, judged, bool(refused)):
                continue
            if not (objection := extent.objection_to_grade(judged)):
                return _Word(ruling, refused if refused and refused[0].rank > ruling.rank else None)
            if ruling.rank:
                refused = refused or (ruling, objection)
            if all(SEVERITY[grade] < SEVERITY[ruling.grade] for grade in judged.plausible):
                return _Word(ruling, refused)
        return _Word(None, refused)


def _twinship(card: Card) -> object:
    """Equal for cards that differ only in a time or an id."""
    template = card.wording.template
    return template, tuple(card.figures[slot] for slot in state_slots(template))


def is_recovery(judged: Judged, misread: Collection[str] = ()) -> bool:
    """A tool's own "resolved" field is a fact. The judge's reading stands unless a ruling names it as a misreading."""
    wording = judged.card.wording
    return wording.status == "resolved" or (judged.grade == "resolved" and wording.template not in misread)


def _raises(extent: Extent, judged: Judged, disputed: bool) -> bool:
    """Whether a grade goes on to a card that reads as less. `disputed`: a ruling before it called such cards less."""
    ruling = extent.ruling
    unseen = ruling.covers != "unknown" and not extent.was_made_on(judged.card)
    # A judge that saw the fault can be believed when it says that all is well again.
    if unseen and (disputed or (ruling.judged in ("act", "watch") and is_all_clear(judged))):
        return False
    # Other judges grade the worst card. Their `act` on a disk at 99% says nothing about its days at 81%.
    return ruling.by == OWNER or not extent.is_milder(judged.card)


def _may_be_over(judged: Judged, extent: Extent) -> bool:
    """Calling one card a recovery must not erase the faults beside it."""
    wording = judged.card.wording
    meant = extent.templates if extent.ruling.by == OWNER else {extent.worst_template}
    return wording.template in meant and wording.status not in ("firing", "failed")


def _unaccepted(cards: Sequence[Judged], accepted: Sequence[Extent]) -> Iterator[Refusal]:
    """The cards that are none of the accepted risks."""
    known: dict[object, Objection | None] = {}
    for judged in cards if accepted else ():
        if (key := _likeness(judged)) not in known:
            objections = [extent.objection_to_risk(judged) for extent in accepted]
            known[key] = objections[-1] if all(objections) else None
        if objection := known[key]:
            yield Refusal(judged, accepted[-1].ruling, objection)


def _likeness(judged: Judged) -> object:
    """Cards that agree in this fare alike under any ruling."""
    return judged.card.wording.id, judged.card.figures, judged.card.reading, judged.grade, judged.plausible


def _has_lapsed(extent: Extent, cards: Sequence[Judged], unaccepted: Sequence[Refusal]) -> bool:
    ruling = extent.ruling
    if ruling.mark == "fixed":
        return any(is_firing(judged) and judged.card.at > ruling.at for judged in cards)
    if ruling.mark == "accept":
        return any(it.judged.card.at >= ruling.last_at for it in unaccepted)
    since = (judged for judged in cards if judged.card.at >= ruling.last_at)
    return any(not is_all_clear(judged) and extent.is_exceeded_by(judged.card) for judged in since)


def _reason(ruling: Ruling) -> str:
    ruled = f"{'You' if ruling.by == OWNER else ruling.by} ruled it {ruling.grade}"
    return f"{ruled}: {ruling.note.rstrip('.')}." if ruling.note else f"{ruled}."
