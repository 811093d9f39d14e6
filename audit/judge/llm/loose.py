"""An LLM as the reader of loose texts. Nothing is stored."""

from collections.abc import Sequence

from audit.cards import read_notices
from audit.home.workspace import Workspace
from audit.judge.llm.endpoint import NamedLlm
from audit.judge.llm.rank import raised
from audit.judge.llm.reading import Group, Question
from audit.judge.llm.session import LlmSession
from audit.judge.texts import Reader
from audit.model.cards import Notice, Reading, Source


class LlmReader:
    """It asks about all the texts at once. `local` reads what it did not, or everything if it failed its exam."""

    def __init__(self, workspace: Workspace, llm: NamedLlm, local: Reader, texts: Sequence[str]) -> None:
        self._markers = workspace.config.markers
        self._session = LlmSession(workspace, llm)
        self._local = local
        self._answers: dict[str, Reading] = {}
        notices = {it.body: it for text in texts for it in self._notices(text)}
        questions = [Question(Source(0, 0, "", it.job), it.body) for it in notices.values()]
        self.gaps = self._session.read(questions, self._keep)
        if questions and self._session.failed:
            workspace.progress.note(self._session.notes()[0])

    def has_read(self, text: str) -> bool:
        return all(self._is_settled(notice.body) for notice in self._notices(text))

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        rest = [body for body in bodies if not self._is_settled(body)]
        readings = {}
        for body, local in zip(rest, self._local.read(rest) if rest else (), strict=True):
            readings[body] = (body in self._answers and raised(local, self._answers[body])) or local
        return [readings.get(body) or self._answers[body] for body in bodies]

    def _notices(self, text: str) -> list[Notice]:
        """A tool's own recovery notice is a fact, and is not sent."""
        return [notice for notice in read_notices(text, self._markers) if notice.status != "resolved"]

    def _keep(self, group: Group) -> None:
        self._answers |= {question.body: reading for question, reading in group.readings.items()}

    def _is_settled(self, body: str) -> bool:
        return body in self._answers and self._session.trusted
