"""The result of an audit, from which every report is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from audit.model.cards import Card, Source
from audit.model.conditions import Condition, Judged
from audit.model.history import Chat, Identity, MessageClass, Reach, RoomKey, Sender
from audit.model.time import Window


@dataclass(frozen=True, slots=True)
class SenderVolume:
    sender: Sender
    by_class: Mapping[MessageClass, int]
    characters: int

    @property
    def messages(self) -> int:
        return sum(self.by_class.values())


@dataclass(frozen=True, slots=True)
class Room:
    """A room in the window. Service messages are not counted, and what is unknown is None."""

    key: RoomKey
    title: str
    chat: Chat
    senders: tuple[SenderVolume, ...]
    """Loudest first."""
    cards: int
    unread: int | None
    server_unread: int | None
    never_opened: bool | None
    muted: bool | None

    @property
    def messages(self) -> int:
        return sum(volume.messages for volume in self.senders)

    @property
    def machine_messages(self) -> int:
        return sum(volume.messages for volume in self.senders if volume.sender.kind == "bot")


@dataclass(frozen=True, slots=True)
class Unread:
    """Where the unread messages sit."""

    total: int
    rooms: tuple[Room, ...]
    """The rooms that have messages and a known read state, loudest first by machine volume."""
    top: int
    """How many of the loudest it takes to hold most of the unread."""


@dataclass(frozen=True, slots=True)
class Urgency:
    """Critical cards and their four-way split, then wrong verdicts over all cards."""

    critical: int
    earned: int
    repeated: int
    unearned: int
    unsure: int
    overstated: int
    understated: int


class Gap(NamedTuple):
    chat_id: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class Agreement:
    """Of the owner's rulings on conditions that a judge had graded, how many gave the same grade."""

    agreed: int
    rulings: int


@dataclass(frozen=True, slots=True)
class LlmUsage:
    """What one run asked of an LLM. It counts distinct cards; answers from earlier runs and the exam are left out."""

    judge: str
    answered: int = 0
    fell_back: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """A program does not say how many tokens it used, so they are worked out from the text's length."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """What was read and graded, and what was not."""

    rooms: int
    messages: int
    cards: int
    graded: int
    unsure: int
    gaps: tuple[Gap, ...]
    reach: Mapping[int, Reach]
    """By chat, for the chats in scope."""
    judges: Mapping[str, int]
    """How many cards each judge had the last word on."""
    notes: tuple[str, ...] = ()
    """Sentences about what was left out on purpose or could not be known."""
    agreement: Mapping[str, Agreement] = field(default_factory=dict)
    """By judge."""
    llm: LlmUsage | None = None


@dataclass(frozen=True, slots=True)
class Driver:
    """What makes a source post, and what its volume is made of."""

    source: Source
    kind: Literal["schedule", "event", "irregular"]
    interval: int | None
    failures: int
    reports: int


@dataclass(frozen=True, slots=True)
class Finding:
    """A named pattern with its evidence and one next step."""

    kind: str
    condition: str | None
    room: RoomKey
    """Where most of its messages are."""
    message_ids: tuple[int, ...]
    summary: str
    next_step: str
    harm: float
    """Findings are ranked by this, highest first."""
    details: Mapping[str, object] = field(default_factory=dict)
    """Further figures, ready for JSON."""


@dataclass(frozen=True, slots=True)
class Audit:
    identity: Identity
    window: Window
    as_of: int
    """The end of the window or the last pull, whichever is earlier. Ages are measured from here."""
    coverage: Coverage
    urgency: Urgency
    unread: Unread | None
    rooms: Mapping[RoomKey, Room]
    """Every room in scope, loudest first."""
    conditions: tuple[Condition, ...]
    """Those that matter most come first."""
    cards: tuple[Judged, ...]
    """Oldest first."""
    drivers: tuple[Driver, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def needs(self) -> list[Condition]:
        return [condition for condition in self.conditions if condition.needs_owner]

    @property
    def doubts(self) -> list[Condition]:
        return [condition for condition in self.conditions if condition.in_doubt]

    def link(self, card: Card) -> str | None:
        return card.link_in(self.rooms[card.room].chat)
