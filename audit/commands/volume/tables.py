"""`volume` as flat tables, for a spreadsheet. An empty cell is an unknown figure."""

import csv
from collections.abc import Iterator
from io import StringIO

from audit.model.volume import CLASSES, RoomReader, RoomVolume, Totals, Volume
from audit.render.document import room_key_json
from audit.render.escape import cell
from audit.render.page import Table

Row = tuple[str | int | None, ...]
_ROOM = ("chat_id", "topic_id", "chat", "room")
_TOTALS = (*(f"from_{it}" for it in Totals._fields), *(f"previous_from_{it}" for it in Totals._fields))
_SENDER = (
    "sender_id",
    "sender",
    "kind",
    "messages",
    "characters",
    *CLASSES,
    "previous_messages",
    "previous_characters",
)


def volume_tables(volume: Volume) -> dict[str, Table]:
    rooms = [(*_place(it), "; ".join(it.owners), *_totals(it.totals, it.totals_before)) for it in volume.rooms]
    jobs = [(*_place(it), job.source.name, job.cards, job.cards_before) for it in volume.rooms for job in it.jobs]
    owners = [(it.name, len(it.rooms), *_totals(it.now, it.before)) for it in volume.owners]
    readers = [(*_place(it), *reader[:-1]) for it in volume.rooms for reader in it.readers]
    return {
        "rooms": Table((*_ROOM, "owners", *_TOTALS), rooms),
        "senders": Table((*_ROOM, *_SENDER), [row for room in volume.rooms for row in _senders(room)]),
        "jobs": Table((*_ROOM, "job", "cards", "previous_cards"), jobs),
        "owners": Table(("owner", "rooms", *_TOTALS), owners),
        "readers": Table((*_ROOM, *RoomReader._fields[:-1]), readers),
    }


def render_csv(table: Table) -> str:
    """Starts with a byte order mark, without which Excel garbles every name that is not ASCII."""
    text = StringIO()
    rows = ([cell(value) if isinstance(value, str) else value for value in row] for row in table.rows)
    csv.writer(text).writerows([table.columns, *rows])
    return f"\ufeff{text.getvalue()}"


def _place(volume: RoomVolume) -> Row:
    room = volume.room
    return (*room_key_json(room.key).values(), room.chat.title, room.title)


def _totals(now: Totals, before: Totals | None) -> Row:
    return (*now, *(before or [None] * len(now)))


def _senders(volume: RoomVolume) -> Iterator[Row]:
    for now, before in volume.voices:
        who = (now.sender.id, now.sender.name, now.sender.kind)
        classes = (now.by_class.get(kind, 0) for kind in CLASSES)
        earlier = (before.messages, before.characters) if before else (None, None)
        yield (*_place(volume), *who, now.messages, now.characters, *classes, *earlier)
