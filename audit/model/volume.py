"""Who fills each room, who reads it and what went wrong there, against the period before."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from audit.model.audit import Audit, Finding, Room, SenderVolume
from audit.model.cards import Source
from audit.model.conditions import Ending
from audit.model.history import MessageClass, Sender
from audit.model.time import Window

CLASSES: tuple[MessageClass, ...] = ("card", "progress", "conversation", "human")


class Unanswered(NamedTuple):
    id: int
    at: int
    text: str
    """With secrets masked."""
    is_reply: bool
    """It answers someone else, so it may be only the last word of an exchange."""


@dataclass(frozen=True, slots=True)
class Person:
    """Someone other than the operator who is in a room, whether or not they still write there."""

    sender: Sender
    messages: int
    last_wrote: int | None
    """None if the archive holds nothing of theirs from this room."""
    unanswered: tuple[Unanswered, ...]


class Totals(NamedTuple):
    """Messages by who sent them. `unknown` is from senders not known to be people or machines."""

    bots: int
    people: int
    unknown: int

    @classmethod
    def of(cls, *rooms: Room) -> "Totals":
        sent = Counter[str]()
        for room in rooms:
            for volume in room.senders:
                sent[volume.sender.kind] += volume.messages
        return cls(sent["bot"], sent["owner"] + sent["human"], sent["unknown"])


class Job(NamedTuple):
    source: Source
    cards: int
    cards_before: int | None


class Voice(NamedTuple):
    """One sender in one room, in this period and the one before."""

    now: SenderVolume
    before: SenderVolume | None
    """None where the periods cannot be compared."""

    @property
    def messages_before(self) -> int | None:
        return self.before.messages if self.before else None


class RoomReader(NamedTuple):
    """One login's own state of a room. What is unknown is None."""

    account: str
    user_id: int | None
    name: str | None
    unread: int | None
    """Of the period's messages."""
    muted: bool | None
    never_opened: bool | None
    you: bool

    @property
    def called(self) -> str:
        return self.name or self.account

    @property
    def shut_out(self) -> bool:
        return bool(self.muted or self.never_opened)


class Week(NamedTuple):
    days: Window
    room: Room | None
    """None unless the archive holds all of those days."""


@dataclass(frozen=True, slots=True)
class Incident:
    """One run of a fault, as one room saw it."""

    condition: str
    title: str
    sure: bool
    is_open: bool
    """It is sure, and needs the operator now."""
    accepted: bool
    started_at: int
    ending: Ending | None
    ended_at: int | None
    answered: bool
    answered_at: int | None
    """Telegram does not date a reaction."""
    cards: int
    link: str | None

    def unanswered_for(self, as_of: int) -> int | None:
        """Seconds from its start to the first answer, or else to its end or the present."""
        if self.answered:
            return self.answered_at and self.answered_at - self.started_at
        return (as_of if self.is_open else min(self.ended_at or as_of, as_of)) - self.started_at

    def was_open(self, at: int) -> bool:
        return self.sure and self.started_at <= at and (self.ended_at is None or at < self.ended_at)


class RoomFix(NamedTuple):
    condition: str
    title: str
    at: int
    outcome: str
    """The answer of `verify`."""


@dataclass(frozen=True, slots=True)
class RoomVolume:
    room: Room
    name: str
    """Its title, after its forum's."""
    account: str
    """In whose archive it was counted."""
    before: Room | None
    """None unless the archive holds all of both periods."""
    people: tuple[Person, ...]
    jobs: tuple[Job, ...]
    """Loudest first."""
    stuck: tuple[Source, ...]
    """The jobs that ran in a loop here."""
    owners: tuple[str, ...]
    """Whose room `audit.toml` says it is."""
    forum_owners: tuple[str, ...]
    """Those of them who have its whole chat."""
    weeks: tuple[Week, ...]
    incidents: tuple[Incident, ...]
    fixes: tuple[RoomFix, ...]
    findings: tuple[Finding, ...] = ()
    readers: tuple[RoomReader, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.room.messages or self.incidents or (self.before and self.before.messages))

    @property
    def totals(self) -> Totals:
        return Totals.of(self.room)

    @property
    def totals_before(self) -> Totals | None:
        return Totals.of(self.before) if self.before else None

    @property
    def voices(self) -> list[Voice]:
        """Everyone who wrote in either period, loudest first, then the people who wrote in neither."""
        now = {it.sender: it for it in self.room.senders}
        before = {it.sender: it for it in self.before.senders} if self.before else {}
        voices = []
        for sender in dict.fromkeys([*now, *before, *(person.sender for person in self.people)]):
            silent = SenderVolume(sender, {}, 0)
            voices.append(Voice(now.get(sender, silent), before.get(sender, silent) if self.before else None))
        return voices


@dataclass(frozen=True, slots=True)
class OwnerVolume:
    """The rooms in scope that `audit.toml` gives to one name."""

    name: str
    rooms: tuple[RoomVolume, ...]

    @property
    def now(self) -> Totals:
        return Totals.of(*(it.room for it in self.rooms))

    @property
    def before(self) -> Totals | None:
        earlier = [it.before for it in self.rooms if it.before]
        return Totals.of(*earlier) if len(earlier) == len(self.rooms) else None

    @property
    def unanswered(self) -> int:
        return sum(len(person.unanswered) for it in self.rooms for person in it.people)

    @property
    def open_faults(self) -> int:
        return len({(room.account, it.condition) for room in self.rooms for it in room.incidents if it.is_open})

    @property
    def other_readers(self) -> list[RoomReader]:
        return [it for room in self.rooms if not room.is_empty for it in room.readers if not it.you]

    @property
    def is_you(self) -> bool:
        return any(it.you and it.name == self.name for room in self.rooms for it in room.readers)


@dataclass(frozen=True, slots=True)
class Volume:
    audit: Audit
    """The first login's, with the coverage of all. Its findings are the `outshouting` ones, and no others."""
    whole: bool
    """Whether the archives hold all of the period."""
    previous: Window
    rooms: tuple[RoomVolume, ...]
    """Those that hold a person other than the operator, and those that were asked for; loudest first."""
    owners: tuple[OwnerVolume, ...]
    """Worst first."""
    owner: str | None
    """The one whose rooms were asked for."""
    named: bool
    """Whether the rooms were named one by one."""

    @property
    def shown(self) -> list[RoomVolume]:
        """A page leaves out the empty rooms, unless they were named."""
        return [it for it in self.rooms if self.named or not it.is_empty]

    @property
    def graded(self) -> bool:
        return self.audit.coverage.graded == self.audit.coverage.cards

    def open_faults(self, owner: OwnerVolume) -> int | None:
        """That there is none is known only if every card was graded."""
        return owner.open_faults or (0 if self.graded else None)

    def open_at(self, room: RoomVolume, at: int) -> list[Incident]:
        """The faults that were open at a time, in a room and in the other rooms of its owners."""
        related = (it for it in self.rooms if it is room or set(it.owners) & set(room.owners))
        return list({it.condition: it for other in related for it in other.incidents if it.was_open(at)}.values())
