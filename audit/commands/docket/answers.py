"""What one filled-in docket line says: rulings on its condition and its cards, and where they belong."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from audit.adjudication.new_ruling import at_issue, ruling_on
from audit.commands.docket.dossier import name_of
from audit.commands.docket.fields import Record, cards_in, grade_in, text_in, time_in
from audit.commands.docket.moves import Move, move_to
from audit.commands.rule.book import Book
from audit.conditions.lookup import cards_of
from audit.errors import AuditError
from audit.judge.llm.words import as_prose, find_quote
from audit.model.cards import SEVERITY, Card, Grade
from audit.model.conditions import Covers, Ruling
from audit.text.phrases import clip

_NAMES = ("condition", "id", "link")


class DocketAnswer(NamedTuple):
    about: str
    """The condition or the card, as the docket names it."""
    condition: str
    ruling: Ruling
    dated: bool
    """It says which cards its writer saw."""


class Filled(NamedTuple):
    answers: Sequence[DocketAnswer] = ()
    moves: Sequence[Move] = ()


def read_line(book: Book, record: Record, agent: str) -> Filled:
    """The line's own grade is for its listed cards that have none. Raises AuditError, and changes nothing."""
    entries = cards_in(record)
    if "grade" not in record and not any("grade" in entry for entry in entries):
        raise AuditError("it has no `grade`. Keep the key, and leave it null to skip the line.")
    if not any(map(_is_answered, [record, *entries])):
        return Filled()
    condition = _condition(book, record)
    held = cards_of(book.archive, condition)
    listed = _listed(book, entries, held)
    described = _between(held, record)
    shown = [card for card, _ in listed] if entries else described

    def ruling(cards: Sequence[Card], grade: Grade, covers: Covers) -> Ruling:
        return ruling_on(book.store, cards, book.factor, book.workspace.now(), agent, grade, covers)

    graded = [(card, grade, entry) for card, entry in listed if (grade := grade_in(entry))]
    answers = []
    if grade := grade_in(record):
        if not at_issue(shown):
            raise AuditError(f"condition {condition} no longer holds the cards of this line. Write a new docket.")
        settled = {name_of(card) for card, _, _ in graded}
        if rest := at_issue(sorted((it for it in shown if name_of(it) not in settled), key=lambda it: it.at)):
            answers.append(DocketAnswer(condition, condition, ruling(rest, grade, "alike"), bool(record.get("last"))))
    for card, own, entry in sorted(graded, key=lambda it: SEVERITY[it[1]]):
        made = _worded(ruling([card], own, "twins"), _words_in(entry, [card]))
        answers.append(DocketAnswer(name_of(card), card.wording.condition or condition, made, dated=False))

    moves = [move_to(book, [card], to, grade_in(entry) or grade) for card, entry in listed if (to := _target(entry))]
    if to := _target(record):
        last = time_in(record, "last") or inf
        moves.append(move_to(book, [card for card in held if card.at <= last], to, None))
    return Filled(_in_its_words(answers, record, shown), moves)


def _is_answered(record: Record) -> bool:
    return bool(grade_in(record) or _target(record))


def _target(record: Record) -> str:
    return text_in(record, "belongs_to")


def _condition(book: Book, record: Record) -> str:
    """By id, or by link where the docket comes from an archive whose ids differ."""
    names = [name for key in _NAMES if (name := text_in(record, key))]
    if not names:
        raise AuditError("it has no `condition`. Keep that key as the docket wrote it.")
    for name in names[:-1]:
        if condition := book.finder.by_id(name):
            return condition
    return book.finder.find(names[-1])[0]


def _listed(book: Book, entries: Sequence[Record], held: Sequence[Card]) -> list[tuple[Card, Record]]:
    by_name, by_time = {name_of(card): card for card in held}, {float(card.at): card for card in held}
    listed = []
    for entry in entries:
        if name := text_in(entry, "card"):
            card = by_name.get(name) or _elsewhere(book, name)
        else:  # the first release's dockets name a card only by its time
            card = by_time.get(time_in(entry, "at") or inf)
        if card and card.wording.status != "resolved":
            listed.append((card, entry))
        elif _is_answered(entry):
            which = f"card {clip(name, 40)}" if name else "a card with no `card` key"
            raise AuditError(f"{which} is not in the archive as the docket showed it. Write a new docket.")
    return listed


def _elsewhere(book: Book, name: str) -> Card | None:
    """A card that has moved to another condition since."""
    place = re.fullmatch(r"(-?\d{1,18})/(\d{1,18})/\w+", name)
    cards = book.archive.cards.in_message(int(place[1]), int(place[2])) if place else ()
    return next((card for card in cards if name_of(card) == name), None)


def _between(cards: Sequence[Card], record: Record) -> list[Card]:
    """The grade is for the cards that the dossier described, not for any that came while it was being read."""
    first, last = time_in(record, "first") or 0, time_in(record, "last") or inf
    return [card for card in cards if first <= card.at <= last]


def _in_its_words(answers: Sequence[DocketAnswer], record: Record, shown: Sequence[Card]) -> list[DocketAnswer]:
    """A line's words explain its worst grade, where a card has none of its own."""
    words = _words_in(record, shown)
    worst = max((SEVERITY[it.ruling.grade] for it in answers), default=0)
    return [
        it._replace(ruling=_worded(it.ruling, words)) if SEVERITY[it.ruling.grade] == worst else it for it in answers
    ]


def _words_in(record: Record, shown: Sequence[Card]) -> dict[str, str]:
    if quote := text_in(record, "quote"):
        found = next(filter(None, (find_quote(quote, card.text) for card in shown)), None)
        if not found:
            raise AuditError(f"the quote {clip(quote, 60)!r} is not in the cards. Copy it exactly, or leave it out.")
        quote = found[0]
    return {key: as_prose(text_in(record, key)) for key in ("note", "headline", "next_step")} | {"quote": quote}


def _worded(ruling: Ruling, words: Record) -> Ruling:
    return replace(ruling, **{key: getattr(ruling, key) or text for key, text in words.items()})
