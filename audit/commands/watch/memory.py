"""What the watch remembers between ticks. It is a file of its own, so that it can report a broken archive."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from audit.delivery.ladder import next_reminder
from audit.home.workspace import Workspace
from audit.text.files import read_text, write_text


@dataclass(slots=True)
class Ladder:
    """When something that goes on is next worth saying: at 1 h, 6 h and daily from `start`."""

    start: int
    due: int = 0

    def is_due(self, now: int) -> bool:
        return now - self.start >= self.due

    def climb(self, now: int, reminder_hours: Sequence[int]) -> None:
        self.due = next_reminder(now - self.start, reminder_hours)


@dataclass(slots=True)
class KnownAlarm:
    """A condition that the owner knows about. A flapping one is a single alarm over many episodes."""

    since: int
    active_until: int
    ladder: Ladder


@dataclass(slots=True)
class WatchMemory:
    started: int | None = None
    """The first tick that could read. What came before it is history, and is not replayed."""
    last_success: int | None = None
    ticks: list[int] = field(default_factory=list)
    heartbeat: int = 0
    warned: int = 0
    alarms: dict[str, KnownAlarm] = field(default_factory=dict)
    streak: int = 0
    """Successes in a row, or failures in a row below zero."""
    failing_since: int = 0
    outage: Ladder | None = None
    """Set from when its own failure is reported until its recovery is."""


def memory_path(workspace: Workspace) -> Path:
    return workspace.archive_path.with_suffix(".watch.json")


def recall(workspace: Workspace) -> WatchMemory:
    """A watch that has lost its memory starts afresh, and says so in its one first line."""
    try:
        stored = json.loads(read_text(memory_path(workspace)))
        alarms = {id: KnownAlarm(**it | {"ladder": Ladder(**it["ladder"])}) for id, it in stored["alarms"].items()}
        return WatchMemory(**stored | {"alarms": alarms, "outage": stored["outage"] and Ladder(**stored["outage"])})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return WatchMemory()


def remember(workspace: Workspace, memory: WatchMemory) -> None:
    write_text(memory_path(workspace), json.dumps(asdict(memory)))
