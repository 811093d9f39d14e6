"""`volume` as a page for the operator: all owners side by side, or the meeting with one."""

from audit.commands.volume import parts
from audit.commands.volume.meeting import meeting_headline, meeting_sections
from audit.model.volume import OwnerVolume, Totals, Volume
from audit.render.page import Block, Entry, Page, Section, Table
from audit.render.summary import title_for
from audit.text.phrases import count, listing

_ENTRIES_ON_SCREEN = 4


def volume_page(volume: Volume, *, brief: bool = False) -> Page:
    if volume.owner:
        name, sections = f"Meeting with {volume.owner}", meeting_sections(volume, brief=brief)
    else:
        name, sections = "Message volume", _overview_sections(volume, brief=brief)
    if not brief:
        sections += [
            Section("Rooms", parts.rooms_table(volume.shown), most=parts.ROWS_ON_SCREEN),
            *parts.room_sections(volume),
        ]
    sections.append(parts.coverage(volume, brief=brief))
    return Page(title_for(name, volume.audit), volume_headline(volume), sections)


def _overview_sections(volume: Volume, *, brief: bool) -> list[Section]:
    return [
        Section("Owners, worst first", [] if volume.named else _owners(volume)),
        Section("Outshouted", _outshouted(volume), most=_ENTRIES_ON_SCREEN),
        Section("Unanswered", [] if brief else parts.unanswered_entries(volume), most=_ENTRIES_ON_SCREEN),
    ]


def volume_headline(volume: Volume) -> list[str]:
    if not (volume.whole or volume.audit.coverage.messages):
        return ["No message of this period is in the archive.", *parts.caveats(volume)]
    if volume.owner:
        return meeting_headline(volume)
    findings, rooms = volume.audit.findings, volume.shown
    if not volume.rooms:
        sentences = ["No room is known to hold a person other than you. Name one with --room to see who fills it."]
    elif not rooms:
        sentences = ["Nothing was sent in the rooms that hold a person other than you."]
    elif findings:
        where = f"Bots outshout a person in {sum(bool(it.findings) for it in rooms):,} of {count(len(rooms), 'room')}."
        sentences = [where] * (len(rooms) > 1) + [findings[0].summary] * (len(volume.owners) < 2 or len(rooms) == 1)
    else:
        place = rooms[0].name if len(rooms) == 1 else f"these {len(rooms):,} rooms"
        totals = Totals.of(*(it.room for it in rooms))
        nobody = "No known bot outshouts anyone" if totals.unknown else "Nobody is outshouted"
        sentences = [f"{nobody} in {place}.", parts.totals_sentence(totals)]
    return [*_worst_off(volume), *parts.tuned_out(rooms)[:1], *sentences, *parts.caveats(volume)]


def _worst_off(volume: Volume) -> list[str]:
    if len(volume.owners) < 2 or volume.named:
        return []
    worst = volume.owners[0]
    waiting = {"open fault": worst.open_faults, "unanswered message": worst.unanswered}
    troubles = listing([count(number, noun) for noun, number in waiting.items() if number])
    return [f"Of {len(volume.owners):,} owners, {worst.name} is worst off, with {troubles}."] if troubles else []


def _outshouted(volume: Volume) -> list[Entry]:
    """A finding that is already in the headline only names its room."""
    said = volume_headline(volume)
    found = sorted(((it, room) for room in volume.rooms for it in room.findings), key=lambda pair: -pair[0].harm)
    return [
        Entry(room.name if it.summary in said else it.summary, tone="noise", step=it.next_step) for it, room in found
    ]


def _owners(volume: Volume) -> list[Block]:
    if not volume.owners:
        return []
    sent = parts.sent_table([(it.now, it.before) for it in volume.owners])
    columns = ["Owner", "Rooms", *sent.columns, "Unanswered", "Open faults"]
    rows: list[list[str | int | None]] = [
        [it.name, len(it.rooms), *figures, it.unanswered, volume.open_faults(it)]
        for it, figures in zip(volume.owners, sent.rows, strict=True)
    ]
    if any(it.other_readers for it in volume.owners):
        columns.append("Their unread")
        rows = [[*row, _their_unread(owner)] for row, owner in zip(rows, volume.owners, strict=True)]
    return [Table(columns, rows), "For one meeting: `forum-audit volume --owner NAME`."]


def _their_unread(owner: OwnerVolume) -> str:
    known = [it for it in owner.other_readers if it.unread is not None]
    if not known:
        return "you" if owner.is_you else "unknown"
    muted = sum(bool(it.muted) for it in known)
    return f"{sum(it.unread or 0 for it in known):,}" + (f", {count(muted, 'room')} muted" if muted else "")
