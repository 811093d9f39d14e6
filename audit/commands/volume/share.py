"""The one-page brief for a client.

It is safe by construction: the template is given only the records below. They have no place for a person's words, a
link, a note, read state or any other room, and a card's words enter only through what the operator asked to include.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from audit.commands.volume.meeting import course
from audit.commands.volume.parts import totals_sentence
from audit.errors import UsageError
from audit.findings.outshouting import proposal
from audit.model.volume import RoomVolume, Totals, Voice, Volume
from audit.render.html import render_html
from audit.text.phrases import day, listing, period

_KINDS = {"owner": "person", "human": "person", "bot": "bot", "unknown": "unknown"}
_MOST_SENDERS = 12


class SharedSender(NamedTuple):
    name: str
    kind: str
    messages: int
    before: int | None
    characters: int


class SharedEvent(NamedTuple):
    what: str
    when: str


@dataclass(frozen=True, slots=True)
class SharedRoom:
    title: str
    summary: str
    totals: Totals
    before: Totals | None
    senders: tuple[SharedSender, ...]
    more_senders: int
    incidents: tuple[SharedEvent, ...]
    fixes: tuple[SharedEvent, ...]
    change: str


@dataclass(frozen=True, slots=True)
class ClientBrief:
    period: str
    previous_period: str
    timezone: str
    whole: bool
    rooms: tuple[SharedRoom, ...]

    def names(self, *, bots: bool) -> list[str]:
        senders = (sender for room in self.rooms for sender in room.senders)
        return list(dict.fromkeys(sender.name for sender in senders if (sender.kind == "bot") == bots))


def make_brief(volume: Volume, include: Collection[str]) -> ClientBrief:
    """`include` holds any of "incidents", "fixes" and "change"."""
    forums = [room.chat for room in volume.audit.rooms.values() if room.chat.has_topics]
    forums += (it.room.chat for it in volume.rooms if it.room.chat.has_topics)
    if forums and not (volume.named or volume.owner):
        raise UsageError(
            f"{forums[0].title} is a forum, and its topics may belong to different clients. "
            "Name each room to share with --room, or their owner with --owner."
        )
    window = volume.audit.window
    rooms = tuple(_shared_room(room, volume, include) for room in volume.shown)
    return ClientBrief(period(window), period(volume.previous), window.zone.key, volume.whole, rooms)


def contents(brief: ClientBrief, include: Collection[str]) -> Iterator[str]:
    """Every name and every word from a card that the brief holds, for the operator to check."""
    rooms = brief.rooms
    names = {"Rooms": [it.title for it in rooms], "People": brief.names(bots=False), "Bots": brief.names(bots=True)}
    yield from (f"{label}: {listing(some, len(some)) or 'none'}" for label, some in names.items())
    added = {
        "incidents": [event.what for it in rooms for event in it.incidents],
        "fixes": [event.what for it in rooms for event in it.fixes],
        "change": [it.change for it in rooms if it.change],
    }
    for kind, lines in added.items():
        if kind in include:
            yield f"{kind.capitalize()}:{'' if lines else ' none'}"
            yield from (f"  {line}" for line in lines)
    if include:
        yield "Read these lines before you hand it over: a judge chose them, from these rooms' own cards."
    else:
        yield "It holds names and counts only: no message text, job names or findings."


def render_brief(brief: ClientBrief) -> str:
    return render_html("volume/brief.html", brief=brief)


def _shared_room(room: RoomVolume, volume: Volume, include: Collection[str]) -> SharedRoom:
    window = volume.audit.window
    # A member who did not write here may be another client in the same forum, so only writers are named.
    senders = [_shared_sender(voice) for voice in room.voices if voice.now.messages or voice.messages_before]
    incidents = (SharedEvent(it.title, course(it, window)) for it in room.incidents if it.sure)
    fixes = (SharedEvent(it.title, f"Fixed on {day(it.at, window)}.") for it in room.fixes if it.outcome == "held")
    return SharedRoom(
        title=room.name if volume.owner in room.forum_owners else room.room.title,
        summary=totals_sentence(room.totals),
        totals=room.totals,
        before=room.totals_before,
        senders=tuple(senders[:_MOST_SENDERS]),
        more_senders=len(senders[_MOST_SENDERS:]),
        incidents=tuple(incidents) if "incidents" in include else (),
        fixes=tuple(fixes) if "fixes" in include else (),
        change=proposal(room) if "change" in include else "",
    )


def _shared_sender(voice: Voice) -> SharedSender:
    now = voice.now
    return SharedSender(now.sender.name, _KINDS[now.sender.kind], now.messages, voice.messages_before, now.characters)
