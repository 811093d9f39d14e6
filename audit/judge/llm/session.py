"""One run's dealings with an LLM: its exam, saying what goes where, and accounting for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.judge.exam import ExamScore
from audit.judge.llm.caller import Caller
from audit.judge.llm.endpoint import NamedLlm, identity_of
from audit.judge.llm.rank import recorded_score, result_of, sit_exam
from audit.judge.llm.reading import Group, Question, Questioner, longest_card
from audit.judge.llm.request import Spending
from audit.judge.llm.talk import TalkRequest
from audit.model.audit import Gap, LlmUsage
from audit.model.cards import Source
from audit.model.llm import KnownCondition
from audit.text.phrases import count

_MOST_REASONS = 3


class LlmSession:
    """Whatever goes wrong is a gap, never an error."""

    def __init__(self, workspace: Workspace, llm: NamedLlm) -> None:
        self.llm = llm
        self.identity = identity_of(workspace, llm)
        self._workspace = workspace
        self._problem = ""
        self._tally = Spending()
        self._answered = self._fell_back = 0

    @cached_property
    def _score(self) -> ExamScore | None:
        if score := recorded_score(self._workspace, self.llm):
            return score
        try:
            score = sit_exam(self._workspace, self.llm)
        except AuditError as error:
            self._problem = str(error)
            return None
        self._workspace.progress.note(result_of(self.llm, score))
        return score

    @property
    def trusted(self) -> bool:
        """Whether it has passed the exam, which it sits on first use."""
        return self._score is not None and self._score.passed

    @property
    def failed(self) -> bool:
        """An LLM that could not be examined is neither trusted nor failed."""
        return self._score is not None and not self._score.passed

    @cached_property
    def _caller(self) -> Caller | None:
        if self._score is None:
            return None
        try:
            caller = Caller(self._workspace, self.llm)
        except AuditError as error:
            self._problem = str(error)
            return None
        self._tally = caller.tally
        return caller

    def read(
        self,
        questions: Sequence[Question],
        keep: Callable[[Group], None],
        known: Callable[[Source], Sequence[KnownCondition]] = lambda source: (),
    ) -> list[Gap]:
        """The questions come newest first. One that is too long to be read whole is left out."""
        longest = longest_card(self.llm, self._workspace.config.llm.batch_cards)
        questions = [it for it in questions if len(it.body) <= longest]
        if not questions:
            return []
        progress, before = self._workspace.progress, self._answered

        def count_and_keep(group: Group) -> None:
            keep(group)
            self._answered += len(group.readings)
            progress.step("Asking the LLM", self._answered - before, len(questions))

        if caller := self._caller:
            questioner = Questioner(caller, self.llm.by, count_and_keep, known)
            self._announce(len(questions), caller.place, *questioner.estimate(questions))
            reasons = [failure.reason for failure in questioner.ask(questions).values()]
            progress.note(self._spent())
        else:
            reasons = [self._problem] * len(questions)
        self._fell_back += len(reasons)
        lost = f"{len(reasons):,} of {count(len(questions), 'card')}"
        return self._gaps(f"did not grade {lost}, so the embedded judge's grade stands", reasons)

    def hear(self, requests: Sequence[TalkRequest]) -> list[Gap]:
        if not requests:
            return []
        if caller := self._caller:
            remarks = count(sum(len(request.remarks) for request in requests), "remark")
            self._workspace.progress.note(f"Sending {remarks} made near open faults to {self.llm} {caller.place}.")
            caller.send(requests)
            reasons = [request.failure.reason for request in requests if request.failure]
        else:
            reasons = [self._problem] * len(requests)
        return self._gaps(f"did not read what people said in {count(len(reasons), 'room')}", reasons)

    @property
    def usage(self) -> LlmUsage:
        tally = self._tally
        tokens = tally.input_tokens, tally.output_tokens
        return LlmUsage(self.llm.by, self._answered, self._fell_back, tally.calls, *tokens, self.llm.is_program)

    def notes(self) -> list[str]:
        """What a report should say of this run."""
        spent = [self._spent()] if self._tally.calls else []
        return [result_of(self.llm, self._score), *spent] if self._score and self.failed else spent

    def _announce(self, cards: int, place: str, calls: int, tokens: int) -> None:
        most = self._workspace.config.llm.max_calls
        limit = f" This run stops after {count(most, 'call')}, newest cards first." if calls > most else ""
        self._workspace.progress.note(
            f"Sending {count(cards, 'card')} to {self.llm} {place}, with secrets masked: "
            f"about {tokens:,} tokens in {count(calls, 'call')}.{limit}"
        )

    def _spent(self) -> str:
        it, about = self.usage, "about " if self.llm.is_program else ""
        return (
            f"{self.llm} graded {count(it.answered, 'card')} in {count(it.calls, 'call')}, "
            f"using {about}{it.input_tokens:,} tokens in and {it.output_tokens:,} out."
        )

    def _gaps(self, what: str, reasons: Iterable[str]) -> list[Gap]:
        commonest = " ".join(reason for reason, _ in Counter(reasons).most_common(_MOST_REASONS))
        return [Gap(None, f"{self.llm} {what}. {commonest}")] if commonest else []
