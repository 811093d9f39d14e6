"""Taking rulings from a file: an export, which keeps its ranks, or a filled-in docket, which ranks as an agent."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import attrgetter
from typing import TypeVar

from audit.adjudication.extent import Extent, Yardstick
from audit.archive.corrections import GROUPING_KEY
from audit.commands.docket.answers import DocketAnswer, Filled, read_line
from audit.commands.docket.fields import Record, plain_key
from audit.commands.docket.moves import regroup
from audit.commands.rule.book import Book
from audit.commands.rule.exchange import EXPORT_KEY, exported, identity, is_exported
from audit.commands.rule.view import ruling_word
from audit.conditions.lookup import cards_of
from audit.conditions.portable import Correction, restore
from audit.errors import AuditError, UsageError
from audit.model.conditions import AGENT, Ruling
from audit.text.jsonl import Line, read_lines, refuse
from audit.text.phrases import clip, count, listing

T = TypeVar("T")
_UNNAMED = "unnamed"
_PROSE = ("note", "headline", "quote", "next_step")
_EDITABLE = ("grade", "mark", *_PROSE)
_LOUDEST_FIRST = ("act", None, "watch", "fyi", "resolved")
"""With no grade the judge's counts, which may be `act`."""
_WORDS = attrgetter(*_EDITABLE)
_OCCASION = attrgetter("by", "at", "place")


@dataclass(frozen=True, slots=True)
class Intake:
    added: Sequence[Ruling]
    known: int
    """Lines that the archive held already."""
    blank: int
    """Docket lines with no grade."""
    regrouped: int
    """Merged or split conditions that are new to the archive."""


def take_rulings(book: Book, text: str, name: str, by: str | None) -> Intake:
    """All of the file or none of it."""
    lines = read_lines(text, name, "dossiers", plain_key)
    if not lines:
        book.workspace.progress.note(f"There is nothing in {name}.")
    # A docket is written by someone else, so one line of it makes the whole file a docket.
    if by is None and lines and all(is_exported(line.record) for line in lines):
        return _take_export(book, lines, name)
    return _take_docket(book, lines, name, _agent(_UNNAMED if by is None else by))


def _take_export(book: Book, lines: Sequence[Line], name: str) -> Intake:
    records = [record for _, record in _each(name, lines, exported)]
    rulings = [it for it in records if isinstance(it, Ruling)]
    regrouped = 0
    if corrections := [it for it in records if isinstance(it, Correction)]:
        with book.regrouping():
            regrouped = restore(book.archive, corrections)
    new, edits, refused = [], {}, 0
    chosen, passed_over = _one_version_each(rulings, book.rulings())
    for given, held in _paired(chosen, book.rulings()).items():
        if held is None:
            new.append(given)
        elif _is_quieter(given, held):
            refused += 1
            _mention_refusal(book, held, given)
        else:
            _mention_idle_edits(book, held, given)
            if (edit := _as_edited(held, given)) != held:
                edits[held] = edit
    added = book.add([*new, *edits.values()])
    if edits:
        book.remove(edits.keys())
    for held, edit in edits.items():
        book.workspace.progress.note(f"Changed {listing(list(_changes(held, edit)))}: {held.title}")
    kept = {_lineage(it): it for it in book.rulings()}
    for given in passed_over:
        if (held := kept.get(_lineage(given))) and identity(held) != identity(given):
            refused += 1
            _mention_refusal(book, held, given)
    return Intake(added, len(rulings) - len(added) - refused, 0, regrouped)


def _lineage(ruling: Ruling) -> object:
    """Equal for the versions of one ruling. A docket's grade of one card, or a bare `wanted`, may share its second."""
    return _OCCASION(ruling), ruling.covers == "twins", (ruling.grade, ruling.mark) == (None, "wanted")


def _one_version_each(given: Sequence[Ruling], held: Sequence[Ruling]) -> tuple[list[Ruling], list[Ruling]]:
    """The lines to take, and the others. Any version of a held ruling may be the edit, so the loudest counts.

    Where none is held, all are taken: a script may rule twice on one card in a second, and a restore must be whole.
    """
    known, lineages, versions = set(map(identity, held)), set(map(_lineage, held)), defaultdict(list)
    for ruling in given:
        versions[_lineage(ruling)].append(ruling)
    chosen: set[Ruling] = set()
    for lineage, own in versions.items():
        latest = {identity(it): it for it in own}
        is_edited = lineage in lineages and not latest.keys() <= known
        chosen.update([min(latest.values(), key=_quietness)] if is_edited else latest.values())
    return [it for it in given if it in chosen], [it for it in given if it not in chosen]


def _quietness(ruling: Ruling) -> tuple[int, bool, bool]:
    return _LOUDEST_FIRST.index(ruling.grade), ruling.mark != "wanted", ruling.mark is not None


def _paired(given: Sequence[Ruling], held: Sequence[Ruling]) -> dict[Ruling, Ruling | None]:
    """Each ruling of a file with the archive's own, which has another grade or mark if those were edited."""
    same, in_file = {identity(it): it for it in held}, set(map(identity, given))
    left_over = {_OCCASION(it): it for it in held if identity(it) not in in_file}
    return {it: same.get(identity(it)) or left_over.pop(_OCCASION(it), None) for it in dict.fromkeys(given)}


def _is_quieter(given: Ruling, held: Ruling) -> bool:
    """An old export looks like an edit back. So that it undoes none, no file lowers a grade or adds a mark."""
    return _LOUDEST_FIRST.index(given.grade) > _LOUDEST_FIRST.index(held.grade) or given.mark not in (None, held.mark)


def _mention_refusal(book: Book, held: Ruling, given: Ruling) -> None:
    id = next(iter(book.store.conditions_of(held)), "ID")
    command = book.workspace.command("rule", id, *filter(None, (given.grade, given.mark and f"--{given.mark}")))
    book.workspace.progress.note(
        f"Kept r{held.id} as “{ruling_word(held)}”: the file's “{ruling_word(given)}” is quieter and may be older. "
        f"If you mean it: {command}"
    )


def _changes(held: Ruling, edit: Ruling) -> Iterator[str]:
    """The old words are given in full, since the archive no longer holds them."""
    if identity(held) != identity(edit):
        yield f"“{ruling_word(held)}” to “{ruling_word(edit)}”"
    for key in (*_PROSE, "covers"):
        if (old := getattr(held, key)) != (new := getattr(edit, key)):
            yield f"`{key}` from {old!r} to {clip(new, 60)!r}"


def _as_edited(held: Ruling, given: Ruling) -> Ruling:
    """With what the owner may have changed in the file. For the rest, the archive knows better than an old export."""
    covers = held.covers if given.covers == "unknown" else given.covers
    return replace(held, covers=covers, **{key: getattr(given, key) for key in _EDITABLE})


def _mention_idle_edits(book: Book, held: Ruling, given: Ruling) -> None:
    note = book.workspace.progress.note
    if held.title and given.title != held.title:
        note(f"The title {clip(given.title, 60)!r} was not taken. To rename a condition, fill in `headline`.")
    if given.quote and given.quote != held.quote:
        cards = [card for id in book.store.conditions_of(held) for card in cards_of(book.archive, id)]
        if cards and not any(given.quote in card.text for card in cards):
            note(f"The quote {clip(given.quote, 60)!r} is not in its cards, so no report shows it. Copy it exactly.")


def _take_docket(book: Book, lines: Sequence[Line], name: str, agent: str) -> Intake:
    filled = _each(name, lines, lambda record: _filled(book, record, agent))
    answers = [(place, answer) for place, it in filled for answer in it.answers]
    held_on, new = defaultdict(list, book.store.by_condition()), []
    for answer in _one_each(name, answers):
        if not _said_before(answer, held_on[answer.condition], book.yardstick):
            held_on[answer.condition].append(answer.ruling)
            new.append(answer.ruling)
    added = book.add(new)
    moved, held = regroup(book.archive, [move for _, it in filled for move in it.moves], agent)
    book.archive.commit()
    if moved:
        book.workspace.progress.note(f"Moved {count(moved, 'wording')} to another condition.")
    if held:
        why = "you have ruled on, merged or split the condition, or the card's own format names it"
        book.workspace.progress.note(f"Did not move {count(held, 'wording')}: {why}.")
    return Intake(added, len(answers) - len(new), sum(not (it.answers or it.moves) for _, it in filled), 0)


def _each(name: str, lines: Sequence[Line], read: Callable[[Record], T]) -> list[tuple[str, T]]:
    results, problems = [], []
    for place, record in lines:
        try:
            results.append((place, read(record)))
        except AuditError as error:
            problems.append(f"{place}: {error}")
    refuse(name, problems)
    return results


def _agent(name: str) -> str:
    name = name.strip().removeprefix(AGENT)
    if not re.fullmatch(r"\w[\w .:/@-]{0,63}", name):
        raise UsageError(f"{name!r} cannot name an agent. Use up to 64 letters, digits, dots and dashes.")
    return AGENT + name


def _filled(book: Book, record: Record, agent: str) -> Filled:
    if EXPORT_KEY in record or GROUPING_KEY in record:
        raise AuditError("it is an exported ruling, which is taken only from a file of its own and without --by.")
    return read_line(book, record, agent)


def _one_each(name: str, answers: Sequence[tuple[str, DocketAnswer]]) -> list[DocketAnswer]:
    first: dict[str, tuple[str, DocketAnswer]] = {}
    problems = []
    for place, answer in answers:
        other, earlier = first.setdefault(answer.about, (place, answer))
        grade, before = answer.ruling.grade, earlier.ruling.grade
        if grade != before:
            problems.append(f"{place}: it grades {answer.about} {grade}, but {other} says {before}. Keep one.")
    refuse(name, problems)
    return [answer for _, answer in first.values()]


def _said_before(answer: DocketAnswer, held: Sequence[Ruling], yardstick: Yardstick) -> bool:
    """Whether it is this agent's present word. An old file, taken again, must not settle what has reopened since."""
    new = answer.ruling
    own = (it for it in reversed(held) if it.by == new.by and _could_replace(it, new))
    same = takewhile(lambda it: (it.covers == "twins") == (new.covers == "twins") and _WORDS(it) == _WORDS(new), own)
    if not answer.dated:
        return any(same)
    return any(new.last_at <= it.last_at and Extent(it, yardstick).includes(Extent(new, yardstick)) for it in same)


def _could_replace(held: Ruling, new: Ruling) -> bool:
    """A card's grade gives way to a later one for that card, or for a line that holds its wording."""
    if held.covers == "twins":
        return new.covers == "twins" and held.place == new.place
    return new.covers != "twins" or any(seen.template == new.seen[0].template for seen in held.seen)
