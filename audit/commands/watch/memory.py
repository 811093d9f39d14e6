"""What the watch remembers between ticks. It is a file of its own, so that it can report a broken archive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from audit.delivery.decisions import Level
from audit.delivery.ladder import Ladder
from audit.delivery.state import Gist, State, Told, Track
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.time import HOUR
from audit.text.files import read_text, replacing


class _Format1Alarm(BaseModel):
    since: int
    active_until: int
    ladder: Ladder


class WatchMemory(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="constants")

    started: int | None = None
    """The first tick that could read. What came before it is history, and is not replayed."""
    last_success: int | None = None
    ticks: list[int] = []
    heartbeat: int = 0
    gap_since: dict[int, int] = {}
    """By chat, or 0 for all, the last heartbeat before its gap. The first one after the gap goes back that far."""
    warned: int = 0
    delivery: State = Field(default_factory=State)
    streak: int = 0
    """Successes in a row, or failures in a row below zero."""
    failing_since: int = 0
    outage: Ladder | None = None
    """Set from when its own failure is reported until its recovery is."""
    failing_parts: set[str] = set()
    """What failed in the last tick: the audit, the gate, or a chat."""
    told_parts: set[str] = set()
    """The failing parts that the owner has heard of since the outage's last reminder."""
    rests_on: str = ""
    rests_until: int = 0
    """While the archive keeps that fingerprint, there is nothing to say before this time."""
    alarms: dict[str, _Format1Alarm] = Field(default={}, exclude=True)
    damaged: bool = Field(default=False, exclude=True)

    def model_post_init(self, _: object) -> None:
        for id, old in self.alarms.items():
            told = Told(Gist(Level.ACT), old.ladder) if old.ladder.due else None
            self.delivery.tracks[id] = Track(since=old.since, sighted=old.since, seen_until=old.active_until, told=told)

    def rewind(self, now: int) -> None:
        """Drop what was noted by a clock that has since been set back. It would keep all quiet until that time came."""
        if self.started and self.started > now:
            self.started = 0
        if self.ticks and self.ticks[-1] > now + HOUR:
            self.delivery.tracks = {id: it for id, it in self.delivery.tracks.items() if it.seen_until <= now}
            self.ticks, self.heartbeat, self.rests_until = [], min(self.heartbeat, now), 0
            self.streak, self.outage = 0, None


def memory_path(workspace: Workspace) -> Path:
    return workspace.archive_path.with_suffix(".watch.json")


def recall(workspace: Workspace) -> WatchMemory:
    """With its memory damaged it cannot know what it has told, so it tells whatever is open again."""
    try:
        return WatchMemory.model_validate_json(read_text(memory_path(workspace)))
    except FileNotFoundError:
        return WatchMemory()
    except (AuditError, OSError, ValueError):
        return WatchMemory(damaged=True, started=0, heartbeat=workspace.now())


@contextmanager
def remembering(workspace: Workspace, memory: WatchMemory) -> Iterator[None]:
    """Written before the block, so that a full disk shows in time to be told. It counts only if the block succeeds."""
    with replacing(memory_path(workspace)) as draft:
        draft.write(memory.model_dump_json())
        draft.flush()
        os.fsync(draft.fileno())
        yield
