"""The sample fleet: two months of an invented consultancy's forums, the same on every load."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import cast
from zoneinfo import ZoneInfo

from audit.archive import Archive
from audit.home.config import load_toml
from audit.model.history import (
    CHANNEL_OFFSET,
    Chat,
    Identity,
    Message,
    Reach,
    RoomKey,
    Sender,
    SenderKind,
    Topic,
    Watermark,
)
from audit.sources.sample.script import END, START, Cast, Forum, Member, RoomScript, duration, perform

SAMPLE_ZONE = "Europe/Berlin"
SAMPLE_MONTH = "2026-11"
CLIENT_ROOM = "Acme Shop"

_FOLDER = Path(__file__).parent
_FIRST_MESSAGE_ID = 101
"""Above every topic's id, since a topic's id is that of the message that opened it."""
_PULL_WEEKDAYS = (0, 2, 4)


def load_sample(archive: Archive) -> None:
    """Fill an archive as if the owner had pulled it three times a week."""
    fleet, rooms = _read_script()
    (owner,) = (member for member in fleet.senders.values() if member.kind == "owner")
    archive.state.claim(Identity("sample", owner.id, name=owner.name))
    senders = (Sender(it.id, it.name, cast(SenderKind, it.kind)) for it in fleet.senders.values())
    archive.senders.put(senders, "sample")
    for key, forum in fleet.forums.items():
        _load_forum(archive, fleet, forum, owner, [room for room in rooms if room.forum == key])


def sample_settings() -> dict[str, object]:
    """What the sample's owner would have in `audit.toml`."""
    fleet, rooms = _read_script()
    owners = defaultdict(list)
    for room in rooms:
        owners[fleet.senders[room.owner].name].append(room.title)
    return {"timezone": SAMPLE_ZONE, "owners": dict(owners)}


def _read_script() -> tuple[Cast, list[RoomScript]]:
    rooms = [load_toml(path, RoomScript) for path in sorted(_FOLDER.glob("rooms/*.toml"))]
    return load_toml(_FOLDER / "fleet.toml", Cast), rooms


def _load_forum(archive: Archive, fleet: Cast, forum: Forum, owner: Member, rooms: Sequence[RoomScript]) -> None:
    chat_id = CHANNEL_OFFSET - forum.id
    messages = list(_messages(chat_id, fleet, owner, rooms))
    archive.chats.put(Chat(chat_id, forum.title, "supergroup", True, "sample", active_at=messages[-1].at))
    archive.chats.set_reach(chat_id, Reach(_unix(START), _unix(END)))
    archive.chats.put_topics(Topic(chat_id, room.topic, room.title) for room in rooms)
    archive.chats.set_members(chat_id, {message.sender_id for message in messages})
    archive.messages.put(messages, "sample")
    held = {room.topic: [message for message in messages if message.topic_id == room.topic] for room in rooms}
    for pull in _pulls():
        archive.watermarks.record(_watermark(chat_id, room, held[room.topic], pull) for room in rooms)


def _messages(chat_id: int, fleet: Cast, owner: Member, rooms: Sequence[RoomScript]) -> Iterator[Message]:
    """A forum's rooms share one sequence of ids."""
    spoken = [(said, room) for room in rooms for post in room.posts for said in perform(post)]
    spoken.sort(key=lambda pair: pair[0].at)
    ids = {id(said): number for number, (said, _) in enumerate(spoken, _FIRST_MESSAGE_ID)}
    for said, room in spoken:
        sender = fleet.senders[said.line.sender]
        yield Message(
            chat_id,
            ids[id(said)],
            room.topic,
            _unix(said.at),
            sender.id,
            said.text,
            reply_to=ids[id(said.parent)] if said.parent else None,
            outgoing=sender == owner,
            silent=said.line.silent,
            mentioned=bool(said.parent and fleet.senders[said.parent.line.sender] == owner),
            reactions={said.line.reaction: 1} if said.line.reaction else {},
            owner_reacted=bool(said.line.reaction),
        )


def _pulls() -> list[datetime]:
    mornings = (START + timedelta(days=day, hours=9) for day in range((END - START).days))
    return [*(morning for morning in mornings if morning.weekday() in _PULL_WEEKDAYS), END - timedelta(seconds=1)]


def _watermark(chat_id: int, room: RoomScript, messages: Sequence[Message], pull: datetime) -> Watermark:
    key, seen, muted = RoomKey(chat_id, room.topic), _unix(pull), pull >= room.muted_from
    if room.never_opened:
        return Watermark(key, seen, seen, 0, 0, muted, never_opened=True)
    read_until = _unix(min(pull - duration(room.read_after), room.last_read))
    sent = [message for message in messages if message.at <= seen]
    # Whoever writes in a room has read it up to there.
    read = (message.id for message in sent if message.at <= read_until or message.outgoing)
    read_up_to = max(read, default=_FIRST_MESSAGE_ID - 1)
    return Watermark(key, seen, seen, read_up_to, sum(message.id > read_up_to for message in sent), muted)


def _unix(local: datetime) -> int:
    return int(local.replace(tzinfo=ZoneInfo(SAMPLE_ZONE)).timestamp())
