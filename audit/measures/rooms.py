"""Who fills each room, and where the unread sits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from audit.archive.messages import Tally
from audit.home.scope import room_title
from audit.model.audit import Room, SenderVolume, Unread
from audit.model.conditions import Judged
from audit.model.history import NO_TOPIC, RoomKey, Scope, Sender, Topic, Watermark

LOUDEST = 5


def measure_rooms(
    scope: Scope,
    tallies: Iterable[Tally],
    cards: Iterable[Judged],
    topics: Mapping[RoomKey, Topic],
    senders: Mapping[int, Sender],
    watermarks: Mapping[RoomKey, Watermark],
) -> dict[RoomKey, Room]:
    """Every room in scope, quiet ones too, loudest first."""
    by_room: dict[RoomKey, list[Tally]] = {key: [] for key, topic in topics.items() if not topic.deleted}
    by_room |= {RoomKey(chat.id, NO_TOPIC): [] for chat in scope.chats.values() if not chat.has_topics}
    for tally in tallies:
        by_room.setdefault(tally.room, []).append(tally)
    card_counts = Counter(judged.card.room for judged in cards)

    rooms = []
    for key in filter(scope.__contains__, by_room):
        chat, mark = scope.chats[key.chat_id], watermarks.get(key)
        rooms.append(
            Room(
                key=key,
                title=room_title(key, chat, topics),
                chat=chat,
                senders=_volumes(by_room[key], senders),
                cards=card_counts[key],
                unread=sum(tally.unread for tally in by_room[key]) if mark else None,
                server_unread=mark.server_unread if mark else None,
                never_opened=mark.never_opened if mark else None,
                muted=mark.muted if mark else None,
            )
        )
    rooms.sort(key=lambda room: (-room.machine_messages, -room.messages, room.key))
    return {room.key: room for room in rooms}


def _volumes(tallies: Sequence[Tally], senders: Mapping[int, Sender]) -> tuple[SenderVolume, ...]:
    by_sender = defaultdict(list)
    for tally in tallies:
        by_sender[tally.sender_id].append(tally)
    volumes = (
        SenderVolume(
            senders.get(id) or Sender(id, str(id), "unknown"),
            {tally.kind: tally.messages for tally in own},
            sum(tally.characters for tally in own),
        )
        for id, own in by_sender.items()
    )
    return tuple(sorted(volumes, key=lambda volume: (-volume.messages, volume.sender.id)))


def measure_unread(rooms: Iterable[Room]) -> Unread | None:
    """None where no room has a read state, as in an export."""
    known = [room for room in rooms if room.unread is not None]
    if not known:
        return None
    active = tuple(room for room in known if room.messages)
    held = list(accumulate(room.unread or 0 for room in active))
    total = held[-1] if held else 0
    # The cut where the loudest rooms' share of the unread most exceeds their share of the rooms.
    cuts = range(1, min(LOUDEST, len(active)) + 1)
    top = max(cuts, key=lambda cut: held[cut - 1] * len(active) - cut * total, default=0)
    return Unread(total, active, top)
