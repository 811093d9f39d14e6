"""What the bot remembers: ids, times and checksums, and no text, so that `forget` has nothing to erase here.

What is owed is stored before anything is sent, and struck off after each message. A kill can therefore repeat the
message in flight, and cannot lose one. A message is worded when it goes out, so a late one is still true.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from audit.commands.watch.memory import WatchMemory
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.time import END_OF_TIME
from audit.text.files import read_text, write_text

Owed = Literal["first", "another", "worse", "reminder", "card"]
"""Why a message is due. `card` is due without sound."""


class FixRequest(BaseModel):
    at: int
    agent: str | None
    """None if the owner was given the brief to paste."""
    taken: bool = False
    """False from before the brief leaves until it is known to have arrived."""


class AlarmCard(BaseModel):
    """One alarm of one condition, and its card."""

    condition: str
    since: int
    until: int = END_OF_TIME
    """When the condition's next alarm began."""
    last_at: int = 0
    message_id: int | None = None
    shown: int = 0
    """The checksum of what that message says."""
    board: int | None = None
    """The latest message that listed it among others."""
    owed: Owed | None = None
    dismissed: bool = False
    reopened: bool = False
    """The owner does not believe that it is over."""
    fix: FixRequest | None = None
    failed_fix: int | None = None
    """When the alarm before this one was handed over to be fixed."""

    @property
    def key(self) -> str:
        return f"{self.condition}:{self.since}"

    @property
    def is_latest(self) -> bool:
        """Its condition has raised no later alarm."""
        return self.until == END_OF_TIME

    @property
    def is_loud(self) -> bool:
        return self.owed not in (None, "card")

    @property
    def has_grown(self) -> bool:
        """It is no longer what the owner last saw."""
        return self.owed in ("another", "worse")


class Board(BaseModel):
    """One message for many alarms."""

    message_id: int
    posts: dict[str, Owed | None]
    shown: int = 0


class BotMemory(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="constants")

    watch: WatchMemory
    bot: int = 0
    owner: int | None = None
    """Kept here too, so that the bot can report an archive that it cannot open."""
    posts: dict[str, AlarmCard] = {}
    boards: list[Board] = []
    behind: bool = False
    """Set while a card may not say what the audit does."""
    handled: list[int] = []
    """Updates that were dealt with, and that Telegram may offer again."""
    health: Literal["failing", "recovered"] | None = None
    """News of its own pulls that is still owed."""
    digest_since: int | None = None
    """Set while a digest is owed."""
    flood_until: float = 0
    delivered_at: int | None = None
    """When it last had nothing left to send."""
    chat_closed: bool = False
    server: str | None = None
    """Where it last reached the owner, so that it can report broken settings. None once it has said that it stopped."""

    def post_on(self, condition: str) -> AlarmCard | None:
        return next((it for it in self.posts.values() if it.condition == condition and it.is_latest), None)


def bot_memory_path(workspace: Workspace) -> Path:
    return workspace.archive_path.with_suffix(".bot.json")


def blank_memory(workspace: Workspace, *, damaged: bool = False) -> BotMemory:
    """Unlike `watch`, it starts by telling what is open: its owner is about to mute the rooms."""
    return BotMemory(watch=WatchMemory(started=0, heartbeat=workspace.now(), damaged=damaged))


def recall_bot(workspace: Workspace) -> BotMemory:
    try:
        return BotMemory.model_validate_json(read_text(bot_memory_path(workspace)))
    except FileNotFoundError:
        return blank_memory(workspace)
    except (AuditError, OSError, ValueError):
        return blank_memory(workspace, damaged=True)


def store(workspace: Workspace, memory: BotMemory) -> None:
    write_text(bot_memory_path(workspace), memory.model_dump_json())
