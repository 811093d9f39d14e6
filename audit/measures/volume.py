"""The people in a room, what nobody answered, and the jobs that fill it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from audit.archive.talk import Remark
from audit.model.audit import Room
from audit.model.cards import Source
from audit.model.history import RoomKey, Sender
from audit.model.time import Window
from audit.model.volume import Job, OwnerVolume, Person, Totals, Unanswered
from audit.text.secrets import mask_secrets


def is_other_person(sender: Sender) -> bool:
    """An export does not say who is a person, so an unknown sender may be one. A negative id is a chat."""
    return sender.kind in ("human", "unknown") and sender.id > 0


def present_in(
    room: RoomKey, members: Collection[int], owners: Collection[int], wrote: Mapping[RoomKey, Collection[int]]
) -> set[int]:
    """The ids of those who wrote in a room, own it, or are members of its chat. `wrote` covers the chat's rooms.

    Every member of a forum is in every topic. Where a topic has people of its own, members who only ever write in
    other topics are left out, so that one client is not listed in the room of another.
    """
    own = {*wrote.get(room, ()), *owners}
    elsewhere = {id for writers in wrote.values() for id in writers} if own else set()
    return own | (set(members) - elsewhere)


def measure_people(
    room: Room,
    present: Iterable[Sender],
    last_wrote: Mapping[int, int],
    remarks: Sequence[Remark],
    window: Window,
    within: int,
) -> tuple[Person, ...]:
    sent = {volume.sender.id: volume.messages for volume in room.senders}
    waiting = [remark for remark in unanswered(remarks, within) if remark.at in window]
    people = (
        Person(
            sender,
            sent.get(sender.id, 0),
            last_wrote.get(sender.id),
            tuple(Unanswered(it.id, it.at, mask_secrets(it.text)) for it in waiting if it.sender_id == sender.id),
        )
        for sender in present
    )
    return tuple(sorted(people, key=lambda it: (-it.messages, -(it.last_wrote or 0), it.sender.id)))


def unanswered(remarks: Sequence[Remark], within: int) -> Iterator[Remark]:
    """Remarks that got no reaction, no reply from anyone else, and no word from anyone else `within` seconds.

    People often answer without using Reply, but a reply to a card is not an answer to the person above it.
    """
    authors = {remark.id: remark.sender_id for remark in remarks}
    replied = {remark.reply_to for remark in remarks if authors.get(remark.reply_to or 0) != remark.sender_id}
    for place, remark in enumerate(remarks):
        later = (remarks[it] for it in range(place + 1, len(remarks)))
        if not (remark.reacted or remark.id in replied or _followed_up(remark, later, authors, within)):
            yield remark


def _followed_up(remark: Remark, later: Iterable[Remark], authors: Mapping[int, int], within: int) -> bool:
    soon = takewhile(lambda it: it.at - remark.at <= within, later)
    others = (it for it in soon if it.sender_id != remark.sender_id)
    return any(it.reply_to is None or authors.get(it.reply_to) == remark.sender_id for it in others)


def measure_jobs(now: Counter[Source], before: Counter[Source] | None) -> tuple[Job, ...]:
    return tuple(Job(source, cards, None if before is None else before[source]) for source, cards in now.most_common())


def measure_owners(
    owned: Mapping[str, Collection[RoomKey]], rooms: Mapping[RoomKey, Room], before: Mapping[RoomKey, Room]
) -> Iterator[OwnerVolume]:
    """`before` lacks the rooms that cannot be compared."""
    for name, keys in owned.items():
        if own := [room for key, room in rooms.items() if key in keys]:
            earlier = [before[room.key] for room in own if room.key in before]
            compared = Totals.of(*earlier) if len(earlier) == len(own) else None
            yield OwnerVolume(name, tuple(own), Totals.of(*own), compared)
