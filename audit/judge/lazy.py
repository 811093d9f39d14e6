"""The embedded judge behind a door that opens only when there is something new to read."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.model.cards import Reading
from audit.progress import Progress

if TYPE_CHECKING:
    from audit.judge.embedded import EmbeddedJudge


class LazyJudge:
    """Importing onnxruntime and numpy takes longer than answering from the archive does."""

    def __init__(self, model_dir: Path | None, progress: Progress) -> None:
        self._settings = model_dir, progress

    @cached_property
    def _judge(self) -> "EmbeddedJudge":
        from audit.judge.embedded import EmbeddedJudge

        return EmbeddedJudge(*self._settings)

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        return self._judge.read(bodies)

    def embed(self, texts: Sequence[str]) -> Any:
        return self._judge.embed(texts)
