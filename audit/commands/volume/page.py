"""`volume` as a page for the owner."""

from collections.abc import Iterator

from audit.model.audit import Audit, Finding
from audit.model.history import MessageClass
from audit.model.volume import RoomVolume, Totals, Volume
from audit.render.page import Block, Entry, Page, Section, Table
from audit.render.summary import BRIEF_CONDITIONS, coverage_section, title_for
from audit.text.phrases import clip, count, listing, moment, period

_KINDS = {"owner": "you", "human": "person", "bot": "bot", "unknown": "unknown"}
_MACHINE_CLASSES: dict[MessageClass, str] = {"card": "card", "progress": "progress note", "conversation": "answer"}
_ROWS_ON_SCREEN = 8


def volume_page(volume: Volume, *, brief: bool = False) -> Page:
    audit = volume.audit
    title, answer = title_for("Message volume", audit), volume_headline(volume)
    findings = [_finding_entry(finding, volume) for finding in audit.findings]
    if brief:
        gaps = [gap.reason for gap in audit.coverage.gaps]
        return Page(title, answer, [Section("", findings[:BRIEF_CONDITIONS]), Section("Coverage", gaps)])
    coverage = coverage_section(audit)
    compared = [f"“Before” is {period(volume.previous)}."] * any(room.before for room in volume.rooms)
    sections = [
        Section("Outshouted", findings, most=BRIEF_CONDITIONS),
        *(Section(it.room.title, list(_room(it, audit)), most=_ROWS_ON_SCREEN) for it in volume.rooms),
        Section("By owner", _owners(volume)),
        Section(coverage.title, [*compared, *coverage.blocks]),
    ]
    return Page(title, answer, sections)


def volume_headline(volume: Volume) -> list[str]:
    findings, rooms, gaps = volume.audit.findings, volume.rooms, volume.audit.coverage.gaps
    if not rooms:
        sentences = ["No room is known to hold a person other than you. Name one with --room to see who fills it."]
    elif findings:
        loud = len({finding.room for finding in findings})
        where = f"Bots outshout a person in {loud:,} of {count(len(rooms), 'room')}."
        sentences = [where, findings[0].summary] if len(rooms) > 1 else [findings[0].summary]
    else:
        place = rooms[0].room.title if len(rooms) == 1 else f"these {len(rooms):,} rooms"
        sentences = [f"Nobody is outshouted in {place}.", totals_sentence(Totals.of(*(it.room for it in rooms)))]
    if not (volume.whole or gaps):
        sentences.append("The archive holds only part of the period.")
    return [*sentences, f"The count has {count(len(gaps), 'gap')}: see Coverage."] if gaps else sentences


def totals_sentence(now: Totals, before: Totals | None = None) -> str:
    bots, people = (f" ({number:,} before)" for number in before[:2]) if before else ("", "")
    sentence = f"Bots sent {count(now.bots, 'message')}{bots} and people {now.people:,}{people}"
    return f"{sentence}; {now.unknown:,} came from senders of unknown kind." if now.unknown else f"{sentence}."


def _finding_entry(finding: Finding, volume: Volume) -> Entry:
    """The worst finding's summary is already the headline, so its entry only names the room."""
    worst = finding is volume.audit.findings[0]
    title = volume.audit.rooms[finding.room].title
    return Entry(title, finding.kind, "noise", lines=[] if worst else [finding.summary], step=finding.next_step)


def _room(volume: RoomVolume, audit: Audit) -> Iterator[Block]:
    room = volume.room
    whose = f"The room of {listing(volume.owners)}. " if volume.owners else ""
    yield whose + totals_sentence(volume.totals, volume.totals_before)
    cited = {id for finding in audit.findings if finding.room == room.key for id in finding.message_ids}
    waiting = [(message, it.sender) for it in volume.people for message in it.unanswered if message.id in cited]
    for message, sender in sorted(waiting, key=lambda pair: -pair[0].at):
        yield Entry(
            title=f"{sender.name}, {moment(message.at, audit.window)}",
            tag="unanswered",
            tone="alarm",
            quote=clip(message.text, 400) or "(no text)",
            link=room.chat.link(room.key.topic_id, message.id),
        )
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
        rows.append((now.sender.name, _KINDS[now.sender.kind], *figures, ", ".join(classes)))
    return Table(("Sender", "Kind", "Messages", "Before", "Characters", "Made of"), rows)


def _owners(volume: Volume) -> list[Block]:
    rows = [
        (
            it.name,
            len(it.rooms),
            it.now.bots,
            it.before and it.before.bots,
            it.now.people,
            it.before and it.before.people,
        )
        for it in volume.owners
    ]
    return [Table(("Owner", "Rooms", "From bots", "Before", "From people", "Before"), rows)] if rows else []
