"""One card through the gate. Whatever goes wrong on our side, the card goes through."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from audit.errors import AuditError, UsageError
from audit.home.workspace import Workspace
from audit.model.cards import Grade
from audit.text.files import decode, private_folder
from audit.text.secrets import cause_of, mask_secrets

FAILED = "gate-failed"
TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Passage:
    """What the gate decided about one card."""

    decision: Literal["speak", "silent", "held"]
    reason: str
    grade: Grade | None = None
    condition: str | None = None
    shadow: bool = False
    error: str | None = None
    """What failed, if the reason is `gate-failed`."""

    @property
    def send(self) -> bool:
        """Whether the caller should send the card now."""
        return self.decision == "speak" or self.shadow


@dataclass(frozen=True, slots=True)
class Call:
    source: str
    policy: Path | None = None
    shadow: bool = False
    at: str | None = None
    timeout: float = TIMEOUT_SECONDS


def pass_through(workspace: Workspace, card: bytes | str, call: Call) -> Passage:
    """Raises UsageError for a blank source or an unreadable time, and nothing else. Then use `let_through`."""
    call = replace(call, source=" ".join(call.source.split()))
    if not call.source:
        raise UsageError("The source is blank. Give the name of the job that wrote the card.")

    def work(abandoned: Event) -> Passage:
        from audit.commands.gate.decide import decide

        return decide(workspace, card if isinstance(card, str) else decode(card, "The card"), call, abandoned)

    outcome = _within(call.timeout, work)
    if isinstance(outcome, Passage):
        return outcome
    if isinstance(outcome, BadTime):
        raise outcome
    return let_through(workspace, card, call, outcome)


def let_through(workspace: Workspace | None, card: bytes | str, call: Call, error: Exception) -> Passage:
    """The passage of a card that could not be decided on, which is noted if there is a home to note it in."""
    failed = Passage("speak", FAILED, shadow=call.shadow, error=cause_of(error))
    if workspace:
        with suppress(Exception):  # the disk may be what failed
            _note_failure(workspace, card, call.source, failed)
    return failed


class BadTime(UsageError):
    """The caller's mistake, though it shows only once the settings have given the time zone."""


def _within(seconds: float, work: Callable[[Event], Passage]) -> Passage | Exception:
    """A lock or an LLM can hang for minutes. Work that is left behind is told so, and must then decide nothing."""
    outcomes: list[Passage | Exception] = []
    abandoned = Event()

    def run() -> None:
        try:
            outcomes.append(work(abandoned))
        except Exception as error:
            outcomes.append(error)

    worker = Thread(target=run, daemon=True)
    worker.start()
    worker.join(seconds)
    abandoned.set()
    return outcomes[0] if outcomes else AuditError(f"The gate had no decision after {seconds:g} s.")


def _note_failure(workspace: Workspace, card: bytes | str, source: str, failed: Passage) -> None:
    """In a plain file, since the archive may be what failed."""
    from audit.delivery.ledger import failures_path

    text = mask_secrets(card if isinstance(card, str) else card.decode(errors="replace"))
    line = json.dumps({"at": workspace.now(), "source": source, "error": failed.error, "text": text})
    path = failures_path(workspace)
    private_folder(path.parent)
    with open(path, "a", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{line}\n")
