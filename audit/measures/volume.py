"""The people in a room, what nobody answered, and the jobs that fill it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import pairwise, takewhile

from audit.archive.talk import Remark
from audit.model.audit import Room
from audit.model.cards import Source
from audit.model.history import RoomKey, Sender
from audit.model.time import Window
from audit.model.volume import Job, OwnerVolume, Person, RoomVolume, Unanswered
from audit.text.secrets import mask_secrets


def is_other_person(sender: Sender) -> bool:
    """An export does not say who is a person, so an unknown sender may be one. A negative id is a chat."""
    return sender.kind in ("human", "unknown") and sender.id > 0


def as_seen_by(operator: int | None, sender: Sender) -> Sender:
    """In a client's archive, the client is the owner. To the operator they are still another person."""
    if sender.id == operator:
        return replace(sender, kind="owner")
    return replace(sender, kind="human") if sender.kind == "owner" else sender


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
    authors, waiting = {it.id: it.sender_id for it in remarks}, defaultdict(list)
    for it in unanswered(remarks, within):
        if it.at in window:
            is_reply = authors.get(it.reply_to or 0, it.sender_id) != it.sender_id
            waiting[it.sender_id].append(Unanswered(it.id, it.at, mask_secrets(it.text), is_reply))
    people = (Person(it, sent.get(it.id, 0), last_wrote.get(it.id), tuple(waiting[it.id])) for it in present)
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


def weeks_of(window: Window) -> list[Window]:
    """From Monday to Sunday on the owner's calendar, cut off at the window's ends."""
    first, last = (window.local(at).date() for at in (window.since, window.until - 1))
    mondays = (first + timedelta(days) for days in range(7 - first.weekday(), (last - first).days + 1, 7))
    cuts = (int(datetime.combine(monday, time(), window.zone).timestamp()) for monday in mondays)
    return [Window(since, until, window.zone) for since, until in pairwise((window.since, *cuts, window.until))]


def measure_owners(names: Iterable[str], rooms: Sequence[RoomVolume]) -> tuple[OwnerVolume, ...]:
    """Worst first. An owner with no room among these is left out."""
    owners = (OwnerVolume(name, tuple(it for it in rooms if name in it.owners)) for name in names)
    return tuple(sorted((it for it in owners if it.rooms), key=_trouble, reverse=True))


def _trouble(owner: OwnerVolume) -> tuple[int, int, float]:
    """How many kinds of thing are wrong, then how many are waiting, then how badly someone is outshouted."""
    harms = [finding.harm for room in owner.rooms for finding in room.findings]
    kinds = (owner.open_faults, owner.unanswered, harms, any(it.shut_out for it in owner.other_readers))
    return sum(map(bool, kinds)), owner.open_faults + owner.unanswered, max(harms, default=0)
