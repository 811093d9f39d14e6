"""The one-page brief for a client.

It is safe by construction: the template is given only the records below, which have no place for message text, job
names, findings, read state or any other room.
"""

from dataclasses import dataclass
from typing import NamedTuple

from audit.commands.volume.page import totals_sentence
from audit.errors import UsageError
from audit.home.query import Query
from audit.model.volume import RoomVolume, Totals, Voice, Volume
from audit.render.html import render_html
from audit.text.phrases import period

_KINDS = {"owner": "person", "human": "person", "bot": "bot", "unknown": "unknown"}
_MOST_SENDERS = 12


class SharedSender(NamedTuple):
    name: str
    kind: str
    messages: int
    before: int | None
    characters: int


@dataclass(frozen=True, slots=True)
class SharedRoom:
    title: str
    summary: str
    totals: Totals
    before: Totals | None
    senders: tuple[SharedSender, ...]
    more_senders: int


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


def require_names(query: Query) -> None:
    if not (query.rooms or query.chats):
        raise UsageError("--share holds only the rooms that you name. Add --room ROOM; `forum-audit rooms` lists them.")


def make_brief(volume: Volume, query: Query) -> ClientBrief:
    require_names(query)
    forums = [room.chat for room in volume.audit.rooms.values() if room.chat.has_topics]
    if forums and not query.rooms:
        raise UsageError(
            f"{forums[0].title} is a forum, and its topics may belong to different clients. "
            "Name each room to share with --room."
        )
    window = volume.audit.window
    rooms = tuple(map(_shared_room, volume.rooms))
    return ClientBrief(period(window), period(volume.previous), window.zone.key, volume.whole, rooms)


def render_brief(brief: ClientBrief) -> str:
    return render_html("volume/brief.html", brief=brief)


def _shared_room(volume: RoomVolume) -> SharedRoom:
    # A member who did not write here may be another client in the same forum, so only writers are named.
    senders = [_shared_sender(voice) for voice in volume.voices if voice.now.messages or voice.messages_before]
    shown = tuple(senders[:_MOST_SENDERS])
    summary = totals_sentence(volume.totals)
    return SharedRoom(volume.room.title, summary, volume.totals, volume.totals_before, shown, len(senders) - len(shown))


def _shared_sender(voice: Voice) -> SharedSender:
    now = voice.now
    return SharedSender(now.sender.name, _KINDS[now.sender.kind], now.messages, voice.messages_before, now.characters)
