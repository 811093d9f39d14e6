"""Regrouping cards as a docket's reader says. What the owner has merged, split or ruled on stays as it is."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from audit.archive import Archive
from audit.archive.answers import answer_key, answers_of
from audit.commands.rule.book import Book
from audit.conditions.forks import fork_wordings
from audit.conditions.given import GivenGrouping
from audit.conditions.ids import unused_id
from audit.conditions.lookup import cards_of, find_condition
from audit.errors import AuditError
from audit.model.cards import Card, Grade, Wording
from audit.model.time import END_OF_TIME
from audit.text.phrases import clip

NEW = "new:"


class Move(NamedTuple):
    cards: Sequence[Card]
    to: str
    """A condition's id, or `new:` and a name."""
    grade: Grade | None


class Moved(NamedTuple):
    """Counted in wordings."""

    moved: int = 0
    held: int = 0


def move_to(book: Book, cards: Sequence[Card], written: str, grade: Grade | None) -> Move:
    if written.casefold().startswith(NEW):
        return Move(cards, NEW + " ".join(written[len(NEW) :].casefold().split()), grade)
    condition = find_condition(book.archive, written)
    if not condition:
        raise AuditError(f"`belongs_to` is {clip(written, 40)!r}. Give a line's `condition`, or `new:` and a name.")
    sources = {card.source.id for card in cards_of(book.archive, condition)}
    if not all(card.source.id in sources for card in cards):
        raise AuditError(f"`belongs_to` names {condition}, which is of another source. Only the owner merges those.")
    return Move(cards, condition, grade)


def regroup(archive: Archive, moves: Sequence[Move], by: str) -> Moved:
    """Of two moves for one wording, the first counts."""
    if not moves:
        return Moved()
    _fork(archive, moves)
    wordings, store = archive.cards.wordings(), archive.conditions
    targets: dict[int, str] = {}
    for move in moves:
        for card in move.cards:
            targets.setdefault(answers_of(archive).wording_id(card), move.to)
    groups: dict[tuple[int, str], list[Wording]] = defaultdict(list)
    for id, to in targets.items():
        groups[wordings[id].source.id, to].append(wordings[id])

    grouping, moved, held = GivenGrouping(archive, by), 0, 0
    for (_, to), group in groups.items():
        into = _home_of(archive, group) if to.startswith(NEW) else store.now_called(to)
        there = set(store.wording_ids(into))
        grouping.move(group if to.startswith(NEW) else [it for it in group if it.id not in there], into)
        arrived = set(store.wording_ids(into)) - there
        moved += len(arrived)
        held += len({it.id for it in group} - there - arrived)
    return Moved(moved, held)


def _fork(archive: Archive, moves: Sequence[Move]) -> None:
    """A card that reads as healthy and is graded a fault must leave its wording before it can leave its condition."""
    graded = [(card, move.grade) for move in moves for card in move.cards if move.grade]
    grades = {answer_key(card): grade for card, grade in graded}
    wordings = {card.wording.id for card, _ in graded}
    twins = (card for card in archive.cards.between(0, END_OF_TIME, wordings) if answer_key(card) in grades)
    given = {card.place: grades[answer_key(card)] for card in twins}
    fork_wordings(archive, given, among=wordings)


def _home_of(archive: Archive, group: Sequence[Wording]) -> str:
    """A new id, unless these are a condition by themselves already."""
    store, present = archive.conditions, group[0].condition
    is_whole = present and set(store.wording_ids(present)) == {it.id for it in group}
    return present if present and is_whole else unused_id(store, group[0])
