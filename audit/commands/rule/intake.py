"""Taking rulings from a file: an export, which keeps its ranks, or a filled-in docket, which ranks as an agent."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from audit.adjudication.dossier import as_prose, find_quote
from audit.adjudication.new_ruling import at_issue, ruling_on
from audit.archive.corrections import GROUPING_KEY
from audit.commands.rule.book import Book
from audit.commands.rule.exchange import EXPORT_KEY, exported, identity, is_exported
from audit.conditions.lookup import cards_of
from audit.conditions.portable import Correction, restore
from audit.errors import AuditError, UsageError, nearest
from audit.model.cards import GRADES, Card, Grade
from audit.model.conditions import AGENT, Ruling
from audit.text.jsonl import Line, read_lines, refuse, whole
from audit.text.phrases import clip

T = TypeVar("T")
_UNNAMED = "unnamed"
_LAST_SECOND = 2**35
_NAMES = ("condition", "id", "link")
_WORDS = attrgetter("grade", "note", "headline", "quote", "next_step")


@dataclass(frozen=True, slots=True)
class Intake:
    added: Sequence[Ruling]
    known: int
    """Lines that the archive held already."""
    blank: int
    """Docket lines with no grade."""
    regrouped: int
    """Merged or split conditions that are new to the archive."""


class _Answer(NamedTuple):
    """A filled-in docket line."""

    condition: str
    ruling: Ruling
    dated: bool
    """It says which cards its writer saw."""


def take_rulings(book: Book, text: str, name: str, by: str | None) -> Intake:
    """All of the file or none of it."""
    lines = read_lines(text, name, "dossiers")
    if not lines:
        book.workspace.progress.note(f"There is nothing in {name}.")
    # A docket is written by someone else, so one line of it makes the whole file a docket.
    corrections: list[Correction] = []
    regrouped = 0
    if by is None and lines and all(is_exported(line.record) for line in lines):
        records = [record for _, record in _each(name, lines, exported)]
        rulings = [it for it in records if isinstance(it, Ruling)]
        if corrections := [it for it in records if isinstance(it, Correction)]:
            with book.regrouping():
                regrouped = restore(book.archive, corrections)
        held = set(map(identity, book.rulings()))
        new = [ruling for ruling in dict.fromkeys(rulings) if identity(ruling) not in held]
    else:
        agent = _agent(_UNNAMED if by is None else by)
        answers = [(place, it) for place, it in _each(name, lines, lambda line: _answer(book, line, agent)) if it]
        rulings = [answer.ruling for _, answer in answers]
        held_on = book.store.by_condition()
        new = [it.ruling for it in _one_each(name, answers) if not _said_before(it, held_on.get(it.condition, ()))]
    return Intake(book.add(new), len(rulings) - len(new), len(lines) - len(rulings) - len(corrections), regrouped)


def _each(name: str, lines: Sequence[Line], read: Callable[[dict[str, Any]], T]) -> list[tuple[str, T]]:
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


def _answer(book: Book, record: dict[str, Any], agent: str) -> _Answer | None:
    if EXPORT_KEY in record or GROUPING_KEY in record:
        raise AuditError("it is an exported ruling, which is taken only from a file of its own and without --by.")
    if "grade" not in record:
        raise AuditError("it has no `grade`. Keep the key, and leave it null to skip the line.")
    if not (grade := _grade(record)):
        return None
    condition = _condition(book, record)
    cards = at_issue(_shown(cards_of(book.archive, condition), record))
    if not cards:
        raise AuditError(f"condition {condition} has no card to grade between `first` and `last`. Write a new docket.")
    quote = _text(record, "quote")
    verbatim = find_quote(quote, (card.text for card in cards)) if quote else ""
    if verbatim is None:
        raise AuditError(f"the quote {clip(quote, 60)!r} is not in the cards. Copy it exactly, or leave it out.")
    note, headline, next_step = (as_prose(_text(record, key)) for key in ("note", "headline", "next_step"))
    ruling = ruling_on(book.store, cards, book.factor, book.workspace.now(), agent, grade)
    ruling = replace(ruling, note=note, headline=headline, quote=verbatim, next_step=next_step)
    return _Answer(condition, ruling, dated=bool(record.get("last")))


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str | None):
        raise AuditError(f"`{key}` must be text in quotes, not {clip(json.dumps(value), 40)}.")
    return whole(value or "").strip()


def _grade(record: dict[str, Any]) -> Grade | None:
    written = _text(record, "grade")
    plain = normalize("NFKC", written).casefold().rstrip(".")
    grade = next((grade for grade in GRADES if grade == plain), None)
    if written and not grade:
        hint = nearest(written, GRADES)
        raise AuditError(
            f"{clip(written, 40)!r} is not a grade.{hint} Use act, watch, fyi or resolved, or null to skip."
        )
    return grade


def _condition(book: Book, record: dict[str, Any]) -> str:
    """By id, or by link where the docket comes from an archive whose ids differ."""
    names = [name for key in _NAMES if (name := _text(record, key))]
    if not names:
        raise AuditError("it has no `condition`. Keep that key as the docket wrote it.")
    for name in names[:-1]:
        if condition := book.finder.by_id(name):
            return condition
    return book.finder.find(names[-1])[0]


def _shown(cards: Sequence[Card], record: dict[str, Any]) -> list[Card]:
    """The grade is for the cards that the dossier described, not for any that came while it was being read."""
    first, last = _time(record, "first") or 0, _time(record, "last") or _LAST_SECOND
    return [card for card in cards if first <= card.at <= last]


def _time(record: dict[str, Any], key: str) -> float | None:
    if not (written := _text(record, key)):
        return None
    try:
        if (time := datetime.fromisoformat(written)).tzinfo:
            return time.timestamp()
    except ValueError:
        pass
    raise AuditError(f"`{key}` is {clip(written, 40)!r}. Keep it as the docket wrote it: ISO 8601 with an offset.")


def _one_each(name: str, answers: Sequence[tuple[str, _Answer]]) -> list[_Answer]:
    first: dict[str, tuple[str, _Answer]] = {}
    problems = []
    for place, answer in answers:
        other, earlier = first.setdefault(answer.condition, (place, answer))
        grade, before = answer.ruling.grade, earlier.ruling.grade
        if grade != before:
            problems.append(f"{place}: it grades {answer.condition} {grade}, but {other} says {before}. Keep one.")
    refuse(name, problems)
    return [answer for _, answer in first.values()]


def _said_before(answer: _Answer, held: Sequence[Ruling]) -> bool:
    """Whether it is this agent's present word. An old file, taken again, must not settle what has reopened since."""
    own = [it for it in held if it.by == answer.ruling.by]
    if not own or _WORDS(own[-1]) != _WORDS(answer.ruling):
        return False
    return not answer.dated or answer.ruling.last_at <= own[-1].last_at
