"""One entry of an export's `messages`, in every form that the format has had."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from audit.model.history import CHANNEL_OFFSET
from audit.model.time import DAY
from audit.sources.export.text import text_of

T = TypeVar("T")

_PEER = re.compile(r"(user|chat|channel|)(-?\d{1,15})(?:\.0)?")
_MEDIA = {
    "photo": "photo",
    "file": "document",
    "poll": "poll",
    "todo_list": "todo",
    "contact_information": "contact",
    "location_information": "geo",
}


class BadField(Exception):
    """The message completes the sentence "It has ..."."""


class ExportEntry(NamedTuple):
    """What an entry says by itself. Its chat, its topic and the owner may be known only at the end of the file."""

    id: int
    at: int
    sender_id: int | None
    """None where the chat itself wrote."""
    sender: str | None
    text: str
    parent: int | None
    parent_elsewhere: bool
    action: str | None
    """Set for service entries only."""
    title: str | None
    forwarded: bool
    edited_at: int | None
    media: str | None
    reactions: dict[str, int]
    reactors: list[int]
    """The export names only the most recent ones."""


def read_entry(raw: Mapping[str, Any], zone: ZoneInfo) -> ExportEntry:
    service = raw.get("type") == "service"
    who = "actor" if service else "from"
    id, at = id_of(raw), _time(raw, "date", zone)
    if at is None:
        raise BadField("no `date`")
    reactions, reactors = field(raw, "reactions", _reactions) or ({}, [])
    edited_at = _time(raw, "edited", zone)
    return ExportEntry(
        id=id,
        at=at,
        sender_id=field(raw, f"{who}_id", peer_id),
        sender=field(raw, who, str),
        text="" if service else text_of(raw),
        parent=field(raw, "reply_to_message_id", _message_id),
        parent_elsewhere=bool(raw.get("reply_to_peer_id")),
        action=str(raw.get("action")) if service else None,
        title=field(raw, "new_title" if "new_title" in raw else "title", str) if service else None,
        forwarded="forwarded_from" in raw,
        # Old exports date an edit that never happened to the start of 1970.
        edited_at=edited_at if edited_at and edited_at > 2 * DAY else None,
        media=next((kind for key, kind in _MEDIA.items() if key in raw), None),
        reactions=reactions,
        reactors=reactors,
    )


def id_of(raw: Mapping[str, Any]) -> int:
    if (id := field(raw, "id", _message_id)) is None:
        raise BadField("no `id`")
    return id


def field(raw: Mapping[str, Any], key: str, convert: Callable[[Any], T]) -> T | None:
    value = raw.get(key)
    if value is None or value == "":
        return None
    try:
        return convert(value)
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise BadField(f"a `{key}` that cannot be read, {value!r:.60}") from None


def peer_id(value: Any) -> int:
    """The marked id for `user1`, `chat1` or `channel1`. Old exports give a user's id as a plain number."""
    found = _PEER.fullmatch(str(value))
    if not found:
        raise ValueError
    return {"chat": -int(found[2]), "channel": CHANNEL_OFFSET - int(found[2])}.get(found[1], int(found[2]))


def _message_id(value: Any) -> int:
    return _within(int(str(value).removesuffix(".0")), -(2**31), 2**31)


def _time(raw: Mapping[str, Any], key: str, zone: ZoneInfo) -> int | None:
    def from_wall_clock(value: str) -> int:
        moment = datetime.fromisoformat(value)
        return _seconds(moment.replace(tzinfo=moment.tzinfo or zone).timestamp())

    return field(raw, f"{key}_unixtime", _seconds) or field(raw, key, from_wall_clock)


def _seconds(value: Any) -> int:
    return _within(int(value), -DAY, 2**32)


def _within(number: int, low: int, high: int) -> int:
    if not low <= number < high:
        raise ValueError
    return number


def _reactions(listed: Any) -> tuple[dict[str, int], list[int]]:
    counts, reactors = {}, []
    for reaction in listed:
        custom = reaction.get("document_id")
        name = reaction.get("emoji") or (f"custom:{custom}" if custom else "paid")
        counts[str(name)] = int(reaction.get("count") or 1)
        reactors += [peer_id(it["from_id"]) for it in reaction.get("recent") or () if it.get("from_id")]
    return counts, reactors
