"""What an owner asks for, in the words that they typed, and what it comes to."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from audit.archive import Archive
from audit.errors import AuditError, UsageError
from audit.home.scope import choose_chats, find_room
from audit.home.workspace import Workspace
from audit.model.history import Chat, Scope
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
    also_chats: tuple[str, ...] = ()
    """Audited beside the usual chats, such as the one that a link points into."""
    deep_seconds: float = math.inf
    """How long the deep reader may take. A scheduled tick sets it, so that a backlog cannot hold up an alarm."""

    def hurried(self, deep_seconds: float) -> "Query":
        return replace(self, deep_seconds=min(self.deep_seconds, deep_seconds))

    def window(self, workspace: Workspace, end: int | None = None) -> Window:
        """The period asked for. With no `--until` it runs to `end`, or through the present second."""
        zone, now, bedtime = workspace.zone(self.tz), workspace.now(), workspace.thresholds.sleep_from_hour
        since = parse_time(self.since, now, zone, bedtime) if self.since else None
        if self.until:
            until = parse_time(self.until, now, zone, bedtime)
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

    def chosen(self, workspace: Workspace, known: Collection[Chat]) -> list[Chat]:
        usual = choose_chats(known, self.chats, self.rooms, workspace.chosen_chats)
        others = choose_chats(known, self.also_chats, (), ()) if self.also_chats else []
        return [*usual, *(chat for chat in others if chat not in usual)]

    def scope(self, workspace: Workspace, archive: Archive) -> Scope:
        chats = self.chosen(workspace, archive.chats.all().values())
        if not self.rooms:
            return Scope({chat.id: chat for chat in chats})
        topics = archive.chats.topics()
        rooms = frozenset(find_room(chats, topics, name) for name in self.rooms)
        return Scope({chat.id: chat for chat in chats if any(room.chat_id == chat.id for room in rooms)}, rooms)
