"""An LLM's exam, the record of it, and what is left to one that failed."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.judge.exam import ExamScore, exam_cards, mark
from audit.judge.llm.caller import ATTEMPTS, Caller
from audit.judge.llm.endpoint import NamedLlm, identity_of
from audit.judge.llm.reading import Question, Questioner
from audit.model.cards import SEVERITY, Reading, Source
from audit.text.files import private_folder, write_text

_RECORD = TypeAdapter(dict[str, ExamScore])


def sit_exam(workspace: Workspace, llm: NamedLlm) -> ExamScore:
    """Raises AuditError, and records nothing, if anything but the model's own answers was at fault."""
    cards = exam_cards()
    caller = Caller(workspace, llm, max_calls=ATTEMPTS * len(cards))
    questions = [Question(Source(0, 0, "Agent", card.job), card.text) for card in cards]
    readings: dict[Question, Reading] = {}
    questioner = Questioner(caller, llm.by, lambda group: readings.update(group.readings))
    _, tokens = questioner.estimate(questions)
    workspace.progress.note(f"Examining {llm} {caller.place} on {len(cards)} made-up cards (about {tokens:,} tokens).")
    failures = questioner.ask(questions[::-1]).values()
    for failure in failures:
        if not failure.correction:
            raise AuditError(f"It could not sit the exam. {failure.reason}")
    if failures:
        workspace.progress.note(" ".join(dict.fromkeys(failure.reason for failure in failures)))
    score = mark([readings.get(question) for question in questions])
    record_score(workspace, llm, score)
    return score


def record_score(workspace: Workspace, llm: NamedLlm, score: ExamScore) -> None:
    if not workspace.home.exists():
        private_folder(workspace.home)
    scores = _scores(workspace) | {identity_of(workspace, llm): score}
    write_text(_path(workspace), _RECORD.dump_json(scores, indent=2).decode())


def recorded_score(workspace: Workspace, llm: NamedLlm) -> ExamScore | None:
    return _scores(workspace).get(identity_of(workspace, llm))


def result_of(llm: NamedLlm, score: ExamScore) -> str:
    if score.passed:
        return f"{llm} passed the exam: {score}."
    return f"{llm} failed the exam: {score}. It may raise a grade, but lowers none and groups nothing."


def raised(local: Reading | None, answer: Reading) -> Reading | None:
    """The answer of an LLM that failed counts only if it raises a fault, and then leaves the card in doubt."""
    if not local or SEVERITY[answer.grade] <= max(SEVERITY[local.grade], SEVERITY["fyi"]):
        return None
    danger = max(local.danger, answer.danger / 2)
    plausible = local.plausible | {answer.grade}
    return replace(answer, confidence=0.5, plausible=plausible, trait=local.trait, danger=danger)


def _scores(workspace: Workspace) -> dict[str, ExamScore]:
    with suppress(FileNotFoundError, ValidationError):  # the exam is simply sat again
        return _RECORD.validate_json(_path(workspace).read_bytes())
    return {}


def _path(workspace: Workspace) -> Path:
    return workspace.home / "exams.json"
