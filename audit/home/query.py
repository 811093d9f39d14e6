"""What an owner asks for, in the words that they typed, and what it comes to."""

import math
from dataclasses import dataclass

from audit.archive import Archive
from audit.errors import AuditError, UsageError
from audit.home.scope import choose_chats, find_room
from audit.home.workspace import Workspace
from audit.model.history import Scope
from audit.model.time import DAY, Window
from audit.text.dates import parse_time


@dataclass(frozen=True, slots=True)
class Query:
    """The options that the commands share."""

    chats: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    tz: str | None = None
    offline: bool = False
    judge: str | None = None
    deep_seconds: float = math.inf
    """How long the deep reader may take. A scheduled tick sets it, so that a backlog cannot hold up an alarm."""

    def window(self, workspace: Workspace, end: int | None = None) -> Window:
        """The period asked for. With no `--until` it runs to `end`, or through the present second."""
        zone, now = workspace.zone(self.tz), workspace.now()
        since = parse_time(self.since, now, zone) if self.since else None
        if self.until:
            until = parse_time(self.until, now, zone)
        else:
            until = end if end and (since is None or since < end) else now + 1
        if since is None:
            if not workspace.thresholds.window_days:
                raise AuditError(f"{workspace.config_path}: `thresholds.window_days` must be 1 or more.")
            since = until - workspace.thresholds.window_days * DAY
        window = Window(max(since, 0), until, zone)  # before 1970, clocks and calendars give out
        if window.since >= window.until:
            raise UsageError(
                f"The period would start ({window.local(window.since):%Y-%m-%d %H:%M}) no earlier than it ends "
                f"({window.local(until):%Y-%m-%d %H:%M}). Give an earlier --since; --until is exclusive."
            )
        return window

    def scope(self, workspace: Workspace, archive: Archive) -> Scope:
        chats = choose_chats(archive.chats.all().values(), self.chats, self.rooms, workspace.chosen_chats)
        if not self.rooms:
            return Scope({chat.id: chat for chat in chats})
        topics = archive.chats.topics()
        rooms = frozenset(find_room(chats, topics, name) for name in self.rooms)
        return Scope({chat.id: chat for chat in chats if any(room.chat_id == chat.id for room in rooms)}, rooms)
