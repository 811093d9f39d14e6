"""What Telegram holds: chats, rooms, senders, messages and read state."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

Origin = Literal["account", "export", "sample"]
ChatKind = Literal["supergroup", "group", "channel", "bot", "private"]
SenderKind = Literal["owner", "human", "bot", "unknown"]
MessageClass = Literal["card", "progress", "conversation", "human", "service"]

GENERAL = 1
NO_TOPIC = 0
"""The chat has no topics, so the whole chat is the room."""
UNKNOWN_TOPIC = -1
"""The chat has topics, and an export does not say which one holds the message."""

CHANNEL_OFFSET = -1_000_000_000_000
"""The marked id of a supergroup or channel is this minus its bare id."""


class RoomKey(NamedTuple):
    chat_id: int
    topic_id: int


@dataclass(frozen=True, slots=True)
class Identity:
    """Whose view of the chats the audit shows. `is_bot` is False only where a connection proved it."""

    source: Origin
    user_id: int | None = None
    is_bot: bool | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Chat:
    id: int
    title: str
    kind: ChatKind
    has_topics: bool
    origin: Origin
    username: str | None = None
    migrated_to: int | None = None
    """The supergroup that this basic group became."""
    active_at: int | None = None
    """When its newest message was sent."""
    imported: bool = False
    """An export of it was imported, whatever its origin is now."""

    @property
    def is_one_to_one(self) -> bool:
        """Its id is the other party's, so in another account the same id is another chat."""
        return self.kind in ("bot", "private")

    def link(self, topic_id: int, message_id: int) -> str | None:
        """Telegram has message links only for supergroups and channels."""
        if self.kind not in ("supergroup", "channel") or message_id <= 0:
            return None
        chat = self.username or f"c/{CHANNEL_OFFSET - self.id}"
        topic = f"/{topic_id}" if topic_id > GENERAL else ""
        return f"https://t.me/{chat}{topic}/{message_id}"


@dataclass(frozen=True, slots=True)
class Reach:
    """How much of a chat the archive holds: every message from `since` to `until`, and why not more."""

    since: int | None = None
    until: int | None = None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Topic:
    chat_id: int
    id: int
    title: str
    closed: bool = False
    hidden: bool = False
    deleted: bool = False


@dataclass(frozen=True, slots=True)
class Sender:
    id: int
    name: str
    kind: SenderKind
    username: str | None = None


class Message(NamedTuple):
    """One message. A flag that its source does not carry is None."""

    chat_id: int
    id: int
    topic_id: int
    at: int
    sender_id: int
    """The chat's own id for channel posts and anonymous admins."""
    text: str
    reply_to: int | None = None
    """Set only for a real reply within the chat, not for a plain post in a topic."""
    service: bool = False
    forwarded: bool = False
    outgoing: bool | None = None
    silent: bool | None = None
    mentioned: bool | None = None
    edited_at: int | None = None
    media: str | None = None
    reactions: Mapping[str, int] = MappingProxyType({})
    owner_reacted: bool | None = None
    deleted: bool = False


@dataclass(frozen=True, slots=True)
class Watermark:
    """A room's read and mute state, which every pull from `first_seen` to `last_seen` found unchanged."""

    room: RoomKey
    first_seen: int
    last_seen: int
    read_up_to: int
    server_unread: int | None
    muted: bool | None
    never_opened: bool = False

    def leaves_unread(self, message_id: int) -> bool:
        return self.never_opened or message_id > self.read_up_to


@dataclass(frozen=True, slots=True)
class Scope:
    chats: Mapping[int, Chat]
    rooms: frozenset[RoomKey] | None = None
    """None for every room of those chats."""

    def __contains__(self, room: tuple[int, int]) -> bool:
        return room[0] in self.chats if self.rooms is None else room in self.rooms
