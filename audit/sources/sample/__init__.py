"""The sample fleet: two months of an invented consultancy's forums, the same on every load."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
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
from audit.sources.sample.script import END, START, Cast, Forum, Habit, RoomScript, duration, perform

SAMPLE_ZONE = "Europe/Berlin"
SAMPLE_MONTH = "2026-11"
SAMPLE_CLIENT = "Robin Specimen"

_FOLDER = Path(__file__).parent
_FIRST_MESSAGE_ID = 101
"""Above every topic's id, since a topic's id is that of the message that opened it."""
_PULL_WEEKDAYS = (0, 2, 4)


def load_sample(archive: Archive, account: str = "owner") -> None:
    """Fill an archive with the forums that an account is in, as if it had pulled them three times a week."""
    fleet, rooms = _read_script()
    reader = fleet.accounts[account]
    archive.state.claim(Identity("sample", fleet.senders[reader].id, name=fleet.senders[reader].name))
    for key, forum in fleet.forums.items():
        if own := [room for room in rooms if room.forum == key and reader in room.readers]:
            _load_forum(archive, fleet, forum, reader, own)


def sample_accounts() -> list[str]:
    return list(_read_script()[0].accounts)


def sample_fixes() -> list[tuple[int, str]]:
    """When the sample's owner fixed something, and words from its cards."""
    return [(_unix(fix.at), fix.words) for fix in _read_script()[0].fixes]


def sample_settings() -> dict[str, object]:
    """What the sample's owner would have in `audit.toml`."""
    fleet, _ = _read_script()
    owners = {fleet.senders[forum.owner].name: [forum.title] for forum in fleet.forums.values()}
    return {"timezone": SAMPLE_ZONE, "owners": owners}


@cache
def _read_script() -> tuple[Cast, list[RoomScript]]:
    rooms = [load_toml(path, RoomScript) for path in sorted(_FOLDER.glob("rooms/*.toml"))]
    return load_toml(_FOLDER / "fleet.toml", Cast), rooms


def _load_forum(archive: Archive, fleet: Cast, forum: Forum, reader: str, rooms: Sequence[RoomScript]) -> None:
    chat_id = CHANNEL_OFFSET - forum.id
    messages = list(_messages(chat_id, fleet, forum, reader, rooms))
    members = {message.sender_id for message in messages}
    senders = (
        Sender(it.id, it.name, "owner" if key == reader else cast(SenderKind, it.kind))
        for key, it in fleet.senders.items()
        if it.id in members
    )
    archive.senders.put(senders, "sample")
    archive.chats.put(Chat(chat_id, forum.title, "supergroup", True, "sample", active_at=messages[-1].at))
    archive.chats.set_reach(chat_id, Reach(_unix(START), _unix(END)))
    archive.chats.put_topics(Topic(chat_id, room.topic, room.title) for room in rooms)
    archive.chats.set_members(chat_id, members)
    archive.messages.put(messages, "sample")
    held = {room.topic: [message for message in messages if message.topic_id == room.topic] for room in rooms}
    for pull in _pulls():
        archive.watermarks.record(
            _watermark(RoomKey(chat_id, room.topic), room.readers[reader], held[room.topic], pull) for room in rooms
        )


def _messages(chat_id: int, fleet: Cast, forum: Forum, reader: str, rooms: Sequence[RoomScript]) -> Iterator[Message]:
    """A forum's rooms share one sequence of ids."""
    spoken = [(said, room) for room in rooms for post in room.posts for said in perform(post)]
    spoken.sort(key=lambda pair: pair[0].at)
    ids = {id(said): number for number, (said, _) in enumerate(spoken, _FIRST_MESSAGE_ID)}
    for said, room in spoken:
        yield Message(
            chat_id,
            ids[id(said)],
            room.topic,
            _unix(said.at),
            fleet.senders[said.line.sender].id,
            said.text,
            reply_to=ids[id(said.parent)] if said.parent else None,
            outgoing=said.line.sender == reader,
            silent=said.line.silent,
            mentioned=bool(said.parent and said.parent.line.sender == reader),
            reactions={said.line.reaction: 1} if said.line.reaction else {},
            owner_reacted=bool(said.line.reaction) and forum.owner == reader,
        )


def _pulls() -> list[datetime]:
    mornings = (START + timedelta(days=day, hours=9) for day in range((END - START).days))
    return [*(morning for morning in mornings if morning.weekday() in _PULL_WEEKDAYS), END - timedelta(seconds=1)]


def _watermark(key: RoomKey, habit: Habit, messages: Sequence[Message], pull: datetime) -> Watermark:
    seen, muted = _unix(pull), pull >= habit.muted_from
    if habit.never_opened:
        return Watermark(key, seen, seen, 0, 0, muted, never_opened=True)
    read_until = _unix(min(pull - duration(habit.read_after), habit.last_read))
    sent = [message for message in messages if message.at <= seen]
    # Whoever writes in a room has read it up to there.
    read = (message.id for message in sent if message.at <= read_until or message.outgoing)
    read_up_to = max(read, default=_FIRST_MESSAGE_ID - 1)
    return Watermark(key, seen, seen, read_up_to, sum(message.id > read_up_to for message in sent), muted)


def _unix(local: datetime) -> int:
    return int(local.replace(tzinfo=ZoneInfo(SAMPLE_ZONE)).timestamp())
