"""The operator's own page for a meeting with one client."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.commands.volume import parts
from audit.findings.outshouting import proposal
from audit.model.audit import Room
from audit.model.history import Sender
from audit.model.time import Window
from audit.model.volume import Incident, RoomVolume, Volume, Week
from audit.render.page import Block, Entry, Section, Table
from audit.text.phrases import count, listing, moment, span

_ENTRIES_ON_SCREEN = 6
_COLUMNS_OF_A_KIND = 2
_FIXES = {"held": "held", "relapsed": "relapsed", "replaced": "replaced by another fault", "cannot-tell": "cannot tell"}


def meeting_sections(volume: Volume, *, brief: bool) -> list[Section]:
    changes = list(_changes(volume))
    sections = [Section("What to change", changes, max(_ENTRIES_ON_SCREEN, sum(it.tone == "alarm" for it in changes)))]
    if not brief:
        sections += [
            Section("Unanswered", parts.unanswered_entries(volume), most=_ENTRIES_ON_SCREEN),
            Section("Faults", _faults(volume, sure=True), most=_ENTRIES_ON_SCREEN),
            Section("May be faults", _faults(volume, sure=False), most=2),
            Section("Fixes", _fixes(volume), most=_ENTRIES_ON_SCREEN),
            Section("Week by week", _weeks(volume.shown)),
        ]
    return sections


def meeting_headline(volume: Volume) -> list[str]:
    if not volume.owners:
        return [f"The archive holds no room of {volume.owner}'s.", *parts.caveats(volume)]
    (owner,) = volume.owners
    incidents = _once_each(owner.rooms)
    sure = sum(any(it.sure for it, _ in seen) for seen in incidents)
    faults = f"{count(sure, 'real fault')}, {owner.open_faults or 'none'} still open" if sure else "No sure fault"
    if doubtful := len(incidents) - sure:
        faults += f"; the judge is unsure of {doubtful:,}{' more' * bool(sure)}"
    return [
        *parts.tuned_out(volume.shown)[:1],
        parts.totals_sentence(owner.now, owner.before),
        *[f"{count(owner.unanswered, 'message')} went unanswered."] * bool(owner.unanswered),
        f"{faults}." if sure or volume.graded else "Faults are unknown, since some cards could not be graded.",
        *parts.caveats(volume),
    ]


def _once_each(rooms: Sequence[RoomVolume]) -> list[list[tuple[Incident, RoomVolume]]]:
    """Each run of a fault, as every room saw it. Its start may differ from room to room, and its end does not."""
    runs = defaultdict(list)
    for room in rooms:
        for it in room.incidents:
            runs[room.account, it.condition, it.ended_at].append((it, room))
    return list(runs.values())


def _changes(volume: Volume) -> Iterator[Entry]:
    """What is broken, then who is waiting, then what drowns them out."""
    rooms = volume.shown
    for seen in _once_each(rooms):
        if still_open := [(it, room) for it, room in seen if it.is_open]:
            (fault, room), places = still_open[0], listing([room.name for _, room in still_open])
            verb = "Check that it recovered" if fault.ending else "Fix it"
            rule = f"`forum-audit --account {room.account} rule {fault.condition} --fixed`"
            step = f"{verb} before the meeting, then {rule}."
            yield Entry(fault.title, "fix", "alarm", facts=places, step=step, link=fault.link)
    waiting = Counter[str]()
    for room in rooms:
        waiting.update({person.sender.name: len(person.unanswered) for person in room.people if person.unanswered})
    for name, messages in waiting.most_common():
        yield Entry(f"{count(messages, 'message')} from {name}", "answer", "alarm")
    for room in rooms:
        away = [it.called for it in room.readers if it.shut_out and not it.you]
        ask = f"A fault posted here will not reach {listing(away)}. Once the room is quiet, ask them to follow it."
        if (step := proposal(room)) or away:
            yield Entry(room.name, "quieten", "noise", lines=[ask] * bool(away), step=step)


def _faults(volume: Volume, *, sure: bool) -> list[Entry]:
    """Those that are still open come first, and then the newest."""
    found = [(it, room) for room in volume.rooms for it in room.incidents if it.sure == sure]
    found.sort(key=lambda pair: (not pair[0].is_open, -pair[0].started_at))
    window, as_of = volume.audit.window, volume.audit.as_of
    return [
        Entry(
            title=it.title,
            tone="doubt" if not sure else "alarm" if it.is_open else "plain",
            facts=f"{room.name} · {count(it.cards, 'card')} · id {it.condition}",
            lines=[f"{course(it, window)} {_wait(it, as_of)}"],
            link=it.link,
        )
        for it, room in found
    ]


def course(incident: Incident, window: Window) -> str:
    start = moment(incident.started_at, window)
    if incident.ended_at is None:
        return f"Open since {start}."
    lasted = f"From {start} to {moment(incident.ended_at, window)}"
    return (
        f"{lasted}, when its reports stopped; recovery is unconfirmed."
        if incident.ending == "stopped"
        else f"{lasted}."
    )


def _wait(incident: Incident, as_of: int) -> str:
    waited = incident.unanswered_for(as_of)
    if waited is None:
        return "Answered by a reaction or in another room, at an unknown time."
    if incident.answered:
        return f"Answered after {span(waited)}."
    if incident.accepted:
        return "You accepted the risk."
    return f"Unanswered for {span(waited)}{' so far' * incident.is_open}."


def _fixes(volume: Volume) -> list[Entry]:
    window = volume.audit.window
    return [
        Entry(
            title=it.title,
            tag=_FIXES[it.outcome],
            tone="plain" if it.outcome == "held" else "doubt",
            facts=f"{room.name} · fixed {moment(it.at, window)} · id {it.condition}",
        )
        for room in volume.rooms
        for it in room.fixes
    ]


def _weeks(rooms: Sequence[RoomVolume]) -> list[Block]:
    """The loudest machines and the people who wrote most, over all the rooms."""
    if not rooms:
        return []
    senders = [sender for sender, _ in _sent([it.room for it in rooms]).most_common()]
    bots, people = ([it for it in senders if (it.kind == "bot") == wanted] for wanted in (True, False))
    named = [*bots[:_COLUMNS_OF_A_KIND], *people[:_COLUMNS_OF_A_KIND]]
    groups = [(it.name, [it]) for it in named]
    groups += [
        (name, rest) for name, kind in (("Other bots", bots), ("Others", people)) if (rest := kind[_COLUMNS_OF_A_KIND:])
    ]
    rows = []
    for weeks in zip(*(it.weeks for it in rooms), strict=True):
        held = [it.room for it in weeks if it.room]
        sent = _sent(held)
        figures = (sum(sent[it] for it in group) if len(held) == len(weeks) else None for _, group in groups)
        rows.append((_days(weeks[0]), *figures))
    return [Table(("Week", *(name for name, _ in groups)), rows)]


def _sent(rooms: Sequence[Room]) -> Counter[Sender]:
    return sum((Counter({it.sender: it.messages for it in room.senders}) for room in rooms), Counter[Sender]())


def _days(week: Week) -> str:
    first, last = (week.days.local(at) for at in (week.days.since, week.days.until - 1))
    if first.date() == last.date():
        return f"{last.day} {last:%b}"
    return f"{first.day}{f' {first:%b}' * (first.month != last.month)} to {last.day} {last:%b}"
