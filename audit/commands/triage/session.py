"""A sitting with the owner. Every answer is stored at once, and the archive is not locked while they think."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from audit.adjudication.novelty import stems
from audit.archive import Archive
from audit.commands.rule.book import Book
from audit.commands.rule.shown import less_second_faults
from audit.commands.triage.questions import TriageQuestion, question_on, waiting
from audit.conditions import corrections
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.cards import Grade
from audit.model.conditions import Condition, Mark
from audit.pipeline import run_audit
from audit.progress import Progress

_SKIPPED = "triage skipped"
"""In the archive's state: the ids of the conditions that were put off, in that order."""


class Settled(NamedTuple):
    """What an answer did."""

    doubts: int
    """How many cards are no longer unsure."""
    held_back: bool
    """The condition still waits, for cards that were not on the screen."""
    ended: int
    """How many other conditions no longer wait, because the cards are a later success of their job."""


class _Step(NamedTuple):
    condition: str
    take_back: Callable[[Book], object]
    is_answer: bool = True


class Triage:
    def __init__(self, workspace: Workspace, query: Query) -> None:
        self.audit: Audit = run_audit(workspace, query)
        # Later audits only show what the answers changed, and must not write over the screen.
        self._workspace, self._query = replace(workspace, progress=Progress()), replace(query, offline=True)
        self._steps: list[_Step] = []
        self._passed: set[str] = set()
        self._resumed: str | None = None
        with self._book() as book:
            self._skipped: list[str] = book.archive.state.get(_SKIPPED) or []

    @property
    def queue(self) -> list[Condition]:
        """Those that matter most first; those that were put off in an earlier sitting last."""
        put_off = {id: place for place, id in enumerate(self._skipped)}
        conditions = (it for it in waiting(self.audit) if it.id not in self._passed)
        return sorted(conditions, key=lambda it: (it.id != self._resumed, put_off.get(it.id, -1)))

    @property
    def question(self) -> TriageQuestion | None:
        return next((question_on(it, self._workspace.thresholds.worse_factor) for it in self.queue), None)

    @property
    def answers(self) -> int:
        return sum(step.is_answer for step in self._steps)

    def rule(self, question: TriageQuestion, grade: Grade | None, mark: Mark | None) -> Settled:
        id, before = question.condition.id, self.audit
        with self._book() as book:
            shown = less_second_faults(question.shown(grade), question.in_view, book.finder.reading_of)
            draft = book.draft(shown, grade, mark)
            made = book.add([replace(draft, last_at=question.condition.cards[-1].card.at)])
        self._done(question.condition, lambda book: book.remove(made))
        doubts = max(before.coverage.unsure - self.audit.coverage.unsure, 0)
        ended = _pressing(before) - _pressing(self.audit) - {id}
        return Settled(doubts, any(it.id == id for it in self.queue), len(ended))

    def split(self, question: TriageQuestion) -> None:
        """The worst card, and those that say the same, become a condition of their own."""
        id, leaving = question.condition.id, question.leaving()
        if not leaving:
            raise UsageError(
                f"Its cards are all worded alike. `forum-audit split {id} --room ROOM` parts them by room."
            )
        self._regroup(question, lambda archive: corrections.split_wordings(archive, id, leaving)[1].id)

    def merge(self, question: TriageQuestion, other: Condition) -> None:
        self._regroup(question, lambda archive: corrections.merge(archive, [other.id, question.condition.id])[0].id)

    def _regroup(self, question: TriageQuestion, correct: Callable[[Archive], str]) -> None:
        """`correct` returns the condition that the worst card is in afterwards, which stays on the screen."""
        with self._book() as book, book.regrouping():
            before = book.archive.corrections.snapshot()
            id = correct(book.archive)

        def take_back(book: Book) -> None:
            with book.regrouping():
                book.archive.corrections.roll_back(before)

        self._done(question.condition, take_back)
        self._resumed = id

    def candidates(self, question: TriageQuestion) -> list[Condition]:
        """What a condition could be the same as: those of its job first, then of its sender, then the rest."""
        card = question.condition.lead.card

        def distance(other: Condition) -> tuple[bool, bool, bool, int]:
            lead = other.lead.card
            kin = (not card.job or lead.job != card.job, lead.source.sender_id != card.source.sender_id)
            return *kin, lead.room != card.room, -len(stems(lead.body) & stems(card.body))

        return sorted((it for it in self.audit.conditions if it.id != question.condition.id), key=distance)

    def skip(self, question: TriageQuestion) -> None:
        id, before = question.condition.id, self._skipped
        known = {condition.id for condition in self.audit.conditions}
        self._passed.add(id)
        with self._book() as book:
            self._put_off(book, [*(it for it in before if it != id and it in known), id])
        self._steps.append(_Step(id, lambda book: self._put_off(book, before), is_answer=False))

    def undo(self) -> None:
        if not self._steps:
            raise UsageError("There is nothing to undo in this sitting. `forum-audit rule --list` has earlier ones.")
        with self._book() as book:
            self._steps[-1].take_back(book)
        self._resumed = self._steps.pop().condition
        self._passed.discard(self._resumed)
        self.audit = run_audit(self._workspace, self._query)

    def _done(self, condition: Condition, take_back: Callable[[Book], object]) -> None:
        self._steps.append(_Step(condition.id, take_back))
        self._resumed = None
        self.audit = run_audit(self._workspace, self._query)

    def _put_off(self, book: Book, ids: list[str]) -> None:
        self._skipped = ids
        book.archive.state.put(_SKIPPED, ids)

    @contextmanager
    def _book(self) -> Iterator[Book]:
        with self._workspace.archive() as archive:
            yield Book(self._workspace, archive)


def _pressing(audit: Audit) -> set[str]:
    return {it.id for it in audit.conditions if it.needs_owner or it.in_doubt}
