"""The sentences, entries and tables that the overview and the page for one client share."""

from collections.abc import Iterator, Sequence

from audit.model.history import MessageClass, Sender
from audit.model.volume import Incident, RoomReader, RoomVolume, Totals, Volume
from audit.render.page import Block, Entry, Section, Table
from audit.render.summary import coverage_section
from audit.text.phrases import count, listing, moment, period

ROWS_ON_SCREEN = 8
_KINDS = {"owner": "you", "human": "person", "bot": "bot", "unknown": "unknown"}
_MACHINE_CLASSES: dict[MessageClass, str] = {"card": "card", "progress": "progress note", "conversation": "answer"}


def totals_sentence(now: Totals, before: Totals | None = None) -> str:
    bots, people = (f" ({number:,} before)" for number in before[:2]) if before else ("", "")
    sentence = f"Bots sent {count(now.bots, 'message')}{bots} and people {now.people:,}{people}"
    return f"{sentence}; {now.unknown:,} came from senders of unknown kind." if now.unknown else f"{sentence}."


def tuned_out(rooms: Sequence[RoomVolume]) -> list[str]:
    """What other readers have muted, never opened or left unread, worst first."""
    behind = [(it, room) for room in rooms for it in room.readers if not it.you and (it.shut_out or it.unread)]
    behind.sort(key=lambda pair: (not pair[0].shut_out, -(pair[0].unread or 0)))
    return [_reader_sentence(reader, room.name) for reader, room in behind]


def _reader_sentence(reader: RoomReader, room: str) -> str:
    unread = f"has {reader.unread or 0:,} unread"
    if reader.shut_out:
        return f"{reader.called} {'muted' if reader.muted else 'never opened'} {room} and {unread}."
    return f"{reader.called} {unread} in {room}."


def caveats(volume: Volume) -> list[str]:
    if gaps := volume.audit.coverage.gaps:
        return [f"The count has {count(len(gaps), 'gap')}: see Coverage."]
    return [] if volume.whole else ["The archive holds only part of the period."]


def unanswered_entries(volume: Volume) -> list[Entry]:
    """Newest first, and replies last. The words are a line and not a quote, which a screen would cut short."""
    waiting = [(it, person, room) for room in volume.rooms for person in room.people for it in person.unanswered]
    return [
        Entry(
            title=f"{_who(person.sender)}, {moment(message.at, volume.audit.window)}",
            tone="plain" if message.is_reply else "alarm",
            facts=room.name + " · a reply, which may need no answer" * message.is_reply,
            lines=[
                f"“{message.text}”" if message.text else "(no text)",
                *map(_open_then, volume.open_at(room, message.at)),
            ],
            link=room.room.chat.link(room.room.key.topic_id, message.id),
        )
        for message, person, room in sorted(waiting, key=lambda it: (it[0].is_reply, -it[0].at))
    ]


def _who(sender: Sender) -> str:
    return sender.name + " (may be a bot)" * (sender.kind == "unknown")


def _open_then(incident: Incident) -> str:
    return f"Open at the time: {incident.title}"


def rooms_table(rooms: Sequence[RoomVolume]) -> list[Block]:
    sent = sent_table([(it.totals, it.totals_before) for it in rooms])
    rows = [(it.name, *figures, _unread(it.readers)) for it, figures in zip(rooms, sent.rows, strict=True)]
    return [Table(("Room", *sent.columns, "Unread"), rows)] if rows else []


def sent_table(totals: Sequence[tuple[Totals, Totals | None]]) -> Table:
    """Bots and people, each followed by its figure for the period before; then senders of unknown kind, if any."""
    columns = ["Bots", "Before", "People", "Before", *["Unknown kind"] * any(now.unknown for now, _ in totals)]
    rows = [
        (now.bots, before.bots if before else None, now.people, before.people if before else None, now.unknown)
        for now, before in totals
    ]
    return Table(columns, [row[: len(columns)] for row in rows])


def _unread(readers: Sequence[RoomReader]) -> str:
    known = any(it.unread is not None or it.shut_out for it in readers)
    return "; ".join(map(_reader_state, readers)) if known else "unknown"


def _reader_state(reader: RoomReader) -> str:
    unread = "unknown" if reader.unread is None else f"{reader.unread:,}"
    flags = [word for word, holds in (("muted", reader.muted), ("never opened", reader.never_opened)) if holds]
    return ", ".join([f"{'you' if reader.you else reader.called} {unread}", *flags])


def room_sections(volume: Volume) -> list[Section]:
    """Each room's senders and jobs. The screen shows them only for rooms that were named."""
    return [Section(it.name, list(_room(it)), most=ROWS_ON_SCREEN if volume.named else 0) for it in volume.shown]


def _room(volume: RoomVolume) -> Iterator[Block]:
    whose = f"The room of {listing(volume.owners)}. " if volume.owners else ""
    yield whose + totals_sentence(volume.totals, volume.totals_before)
    if volume.voices:
        yield from ("", _senders(volume))
    if volume.jobs:
        yield from ("", Table(("Job", "Cards", "Before"), [(it.source.name, *it[1:]) for it in volume.jobs]))


def _senders(volume: RoomVolume) -> Table:
    rows = []
    for voice in volume.voices:
        now = voice.now
        classes = [count(now.by_class[kind], name) for kind, name in _MACHINE_CLASSES.items() if kind in now.by_class]
        figures = (now.messages, voice.messages_before, now.characters)
        rows.append((f"{now.sender.name} ({_KINDS[now.sender.kind]})", *figures, ", ".join(classes)))
    return Table(("Sender", "Messages", "Before", "Characters", "Made of"), rows)


def coverage(volume: Volume, *, brief: bool) -> Section:
    section = coverage_section(volume.audit)
    if brief:
        return Section(section.title, [gap.reason for gap in volume.audit.coverage.gaps])
    compared = any(it.before for it in (*volume.rooms, *(room for it in volume.owners for room in it.rooms)))
    return Section(section.title, [*[f"“Before” is {period(volume.previous)}."] * compared, *section.blocks])
