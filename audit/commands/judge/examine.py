"""Examining a judge, and making it the one that every command uses."""

from typing import NamedTuple

from audit.commands.judge.offers import ANY_MODEL
from audit.errors import AuditError, UsageError
from audit.home.config import save_judge
from audit.home.workspace import Workspace
from audit.judge.choice import Judges, judges_named
from audit.judge.exam import ExamScore, exam_cards, mark
from audit.judge.llm.rank import result_of, sit_exam
from audit.model.cards import DEEP, EMBEDDED
from audit.text.files import private_folder


class Examined(NamedTuple):
    judge: str
    score: ExamScore
    is_fit: bool
    """Only an LLM has a rank to earn. The local models' doubts are calibrated, and their limits documented."""
    result: str


def examine(workspace: Workspace, name: str) -> Examined:
    """Raises AuditError if it cannot sit the exam."""
    judges = judges_named(workspace, name)
    if llm := judges.llm:
        if llm.model == ANY_MODEL:
            raise UsageError(f"Put a model's name in the place of {ANY_MODEL}, as {llm.provider} spells it.")
        score = sit_exam(workspace, llm)
        return Examined(str(llm), score, score.passed, result_of(llm, score))
    local, score = DEEP if judges.deep else EMBEDDED, _sit_locally(workspace, judges)
    return Examined(local, score, True, f"{local} sat the exam: {score}.")


def _sit_locally(workspace: Workspace, judges: Judges) -> ExamScore:
    texts = [card.text for card in exam_cards()]
    readings = judges.embedded.read(texts)
    if deep := judges.deep:
        for place, text in enumerate(texts):
            readings[place] = deep.reread(text, None, readings[place])
            workspace.progress.step("Examining", place + 1, len(texts))
        if gaps := deep.take_gaps():
            raise AuditError(f"It could not finish the exam. {gaps[0].reason}")
    return mark(readings)


def appoint(workspace: Workspace, judge: str) -> None:
    if not workspace.home.exists():
        private_folder(workspace.home)
    save_judge(workspace.config_path, judge)
