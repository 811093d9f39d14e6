"""Who fills each room, against the period before."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from audit.model.audit import Audit, Room, SenderVolume
from audit.model.cards import Source
from audit.model.history import MessageClass, Sender
from audit.model.time import Window

CLASSES: tuple[MessageClass, ...] = ("card", "progress", "conversation", "human")


class Unanswered(NamedTuple):
    id: int
    at: int
    text: str
    """With secrets masked."""


@dataclass(frozen=True, slots=True)
class Person:
    """Someone other than the account's owner who is in a room, whether or not they still write there."""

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


@dataclass(frozen=True, slots=True)
class RoomVolume:
    room: Room
    before: Room | None
    """None unless the archive holds all of both periods."""
    people: tuple[Person, ...]
    jobs: tuple[Job, ...]
    """Loudest first."""
    owners: tuple[str, ...]
    """Whose room `audit.toml` says it is."""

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
    rooms: tuple[Room, ...]
    now: Totals
    before: Totals | None


@dataclass(frozen=True, slots=True)
class Volume:
    audit: Audit
    """Of the whole scope. Its findings are the `outshouting` ones, and no others."""
    whole: bool
    """Whether the archive holds all of the period."""
    previous: Window
    rooms: tuple[RoomVolume, ...]
    """Those that hold a person other than the owner, and those that were named; loudest first."""
    owners: tuple[OwnerVolume, ...]
