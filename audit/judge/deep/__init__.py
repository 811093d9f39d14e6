"""The deep reader: the first layers of a language model, with a linear head, as the small model's second reader.

Importing this package loads no model and no numerical library.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from audit.judge import ModelUnavailable
from audit.judge.deep.cache import DeepCache
from audit.model.audit import Gap
from audit.model.cards import EMBEDDED, Reading, Status
from audit.progress import Progress
from audit.text.phrases import count

if TYPE_CHECKING:
    from audit.judge.deep.reader import DeepReader

__all__ = ["HEAD", "DeepCache", "SecondReader", "is_uncleared"]

HEAD = Path(__file__).with_name("head.safetensors")

_CLEARED_BELOW = 0.03
"""The small model's chance of `act` below which its word that a card is harmless is taken.

It clears about half of real harmless cards. `training.calibrate` prints the danger that keeps 98% of `act` cards,
which this must stay under.
"""


def is_uncleared(first: Reading) -> bool:
    """Whether a reading is the small model's and wants a second: any alarm, and any doubt."""
    harmless = first.plausible <= {"fyi", "resolved"} and first.danger < _CLEARED_BELOW
    return first.judge == EMBEDDED and not harmless


class SecondReader:
    """Sets the model up when it is first needed. Once that fails or the owner interrupts, first readings stand."""

    def __init__(self, cache: DeepCache, progress: Progress, head: Path = HEAD) -> None:
        self._cache, self._progress, self._head = cache, progress, head
        self._stopped: str | None = None
        self._left = 0

    def reread(self, body: str, status: Status | None, first: Reading) -> Reading:
        """The deep reading of a card, or `first` if it needs none or none can be had."""
        if not is_uncleared(first):
            return first
        if not self._stopped:
            try:
                return self._reader.read(body, first).given(status)
            except ModelUnavailable as error:
                self.stop(str(error))
            except KeyboardInterrupt:
                self.stop("It was interrupted. Run the command again to go on.")
                self._progress.note("Finishing without the deep reader. Press Ctrl-C again to quit.")
        self._left += 1
        return first

    def stop(self, why: str) -> None:
        self._stopped = why

    def take_gaps(self) -> list[Gap]:
        """What it left unread since it was last asked. It will then try again."""
        left, why = self._left, self._stopped
        self._left, self._stopped = 0, None
        unread = f"The deep reader did not read {count(left, 'card')}, so the small model's grade stands there."
        return [Gap(None, f"{unread} {why}")] if left else []

    @cached_property
    def _reader(self) -> "DeepReader":
        from audit.judge.deep.reader import DeepReader

        self._cache.install(self._progress)
        return DeepReader(self._cache, self._head)
