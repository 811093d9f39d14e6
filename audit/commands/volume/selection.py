"""Which rooms a check is about, and whose they are. Names are looked up once, over the chats of every login."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from audit.commands.volume.logins import Logins
from audit.errors import UsageError
from audit.home.config import Names
from audit.home.query import Query
from audit.home.scope import chats_called, choose_chats, find_room, full_title, room_title
from audit.model.history import Chat, RoomKey, Topic
from audit.text.phrases import listing


@dataclass(frozen=True, slots=True)
class RoomSet:
    """Some whole chats, and some single rooms."""

    chats: frozenset[int] = frozenset()
    rooms: frozenset[RoomKey] = frozenset()

    def __contains__(self, room: RoomKey) -> bool:
        return room.chat_id in self.chats or room in self.rooms

    @property
    def chat_ids(self) -> frozenset[int]:
        return self.chats | {room.chat_id for room in self.rooms}

    def without(self, chat_ids: Collection[int]) -> "RoomSet":
        rooms = frozenset(room for room in self.rooms if room.chat_id not in chat_ids)
        return RoomSet(self.chats.difference(chat_ids), rooms)


@dataclass(frozen=True, slots=True)
class Selection:
    named: RoomSet | None
    """None if nothing was named."""
    owned: Mapping[str, RoomSet]
    notes: tuple[str, ...]


def select(logins: Logins, query: Query, owner: str | None, *, share: bool) -> Selection:
    """What is to be shared must be named in full."""
    known = ChainMap(*(dict(it.known) for it in logins.read))
    chosen = ChainMap(*(dict(it.chosen) for it in logins.read))
    topics: Mapping[RoomKey, Topic] = ChainMap(*(dict(it.topics) for it in logins.read))
    owners = logins.read[0].workspace.config.owners
    owned, notes, not_found = dict[str, RoomSet](), list[str](), list[str]()
    for name, entries in owners.items():
        owned[name], mistakes = _owned(entries, known.values(), topics)
        if name != owner:
            not_found += (f"one of {name}'s rooms may be in it, since its entry is unclear: {it}" for it in mistakes)
        if not (query.chats or query.rooms):
            mistakes += (f"{known[id].title} is not an audited chat." for id in owned[name].chat_ids - chosen.keys())
        if owner in (None, name):
            notes += (f"Left out of {name}'s rooms in audit.toml: {mistake}" for mistake in mistakes)

    chats = choose_chats(chosen.values(), query.chats, (), ()) if query.chats else list(chosen.values())
    named = RoomSet(frozenset(chat.id for chat in chats)) if query.chats else None
    if owner:
        own, ids = owned[owner], {chat.id for chat in chats}
        named = RoomSet(own.chats & ids, frozenset(room for room in own.rooms if room.chat_id in ids))
        if not named.chat_ids:
            raise UsageError(" ".join([f"{owner} has no room among these chats.", *notes]))
        chats = [chat for chat in chats if chat.id in named.chat_ids]
        topics = {key: topic for key, topic in topics.items() if key in named}
    if query.rooms:
        try:
            named = RoomSet(rooms=frozenset(find_room(chats, topics, name, in_full=share) for name in query.rooms))
        except UsageError as error:
            raise UsageError(f"Only the rooms of {owner} were searched. " * bool(owner) + str(error)) from None
    elif share and owner and any(chat.has_topics and chat.id in owned[owner].chats for chat in chats):
        has_forum = f"{owner} has a whole forum in audit.toml, but"
        fix = f"{owner}'s own rooms there, or name each room to share with --room."
        if others := list(_given_to_others(owned[owner], owner, owners, chats, topics)):
            raise UsageError(f"{has_forum} {listing(others)}. List {fix}")
        if not_found:
            raise UsageError(f"{has_forum} {not_found[0]} Correct that entry, list {fix}")
    return Selection(named, owned, tuple(notes))


def _owned(entries: Names, chats: Collection[Chat], topics: Mapping[RoomKey, Topic]) -> tuple[RoomSet, list[str]]:
    """The rooms that one line of `[owners]` names, and what is wrong with each entry that names no one room or chat."""
    whole, rooms, mistakes = set[int](), set[RoomKey](), []
    for name in map(str, entries):
        try:
            rooms.add(find_room(chats, topics, name, in_full=True))
        except UsageError as no_room:
            try:
                whole |= {chat.id for chat in choose_chats(chats, [name], (), ())}
            except UsageError as no_chat:
                mistakes.append(str(no_chat if chats_called(chats, name) else no_room))
    return RoomSet(frozenset(whole), frozenset(rooms)), mistakes


def _given_to_others(
    own: RoomSet, owner: str, owners: Mapping[str, Names], chats: Collection[Chat], topics: Mapping[RoomKey, Topic]
) -> Iterator[str]:
    """Names are looked up in each of the owner's forums alone: a name that fits two forums may mean this one."""
    for chat in (it for it in chats if it.id in own.chats):
        for other in (name for name in owners if name != owner):
            for key in sorted(_owned(owners[other], [chat], topics)[0].rooms - own.rooms):
                yield f"{full_title(chat, room_title(key, chat, topics))} is {other}'s"
