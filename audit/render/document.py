"""An audit as JSON. These keys are a contract: add to them, and never rename or drop one."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from audit.adjudication.verdicts import condition_of
from audit.measures.rooms import LOUDEST
from audit.model.audit import Audit, Driver, Finding, Room
from audit.model.conditions import Condition, Episode, Judged
from audit.model.history import UNKNOWN_TOPIC, RoomKey
from audit.model.time import Window
from audit.render.headline import headline
from audit.render.summary import BRIEF_CONDITIONS

FORMAT = 1
_BRIEF_ITEMS, _BRIEF_QUOTE = 5, 500
Json = dict[str, Any]


def audit_json(audit: Audit, *, brief: bool = False) -> Json:
    """The long lists are iterators, which `write_json` streams."""
    window, unread = audit.window, audit.unread
    document = frame_json(audit) | {
        "headline": " ".join(headline(audit)),
        "urgency": asdict(audit.urgency),
        "unread": unread
        and {
            "total": unread.total,
            "loudest": [room_key_json(room.key) | {"unread": room.unread} for room in unread.rooms[:LOUDEST]],
        },
        "conditions": (
            condition_json(it, window, brief=brief) for it in audit.conditions[: BRIEF_CONDITIONS if brief else None]
        ),
    }
    if brief:
        return document | {"more_needing_owner": [it.id for it in audit.needs[BRIEF_CONDITIONS:]]}
    return document | {
        "findings": map(finding_json, audit.findings),
        "sources": map(_driver_json, audit.drivers),
        "rooms": map(room_json, audit.rooms.values()),
        "cards": (card_json(judged, window) for judged in audit.cards),
    }


def frame_json(audit: Audit) -> Json:
    """The keys with which every command's JSON begins."""
    identity, window, covered = audit.identity, audit.window, audit.coverage
    return {
        "format": FORMAT,
        "identity": {"source": identity.source, "user_id": identity.user_id, "is_bot": identity.is_bot},
        "window": {
            "since": iso(window.since, window),
            "until": iso(window.until, window),
            "timezone": window.zone.key,
            "as_of": iso(audit.as_of, window),
        },
        "coverage": {
            **{key: getattr(covered, key) for key in ("rooms", "messages", "cards", "graded", "unsure")},
            "gaps": [gap._asdict() for gap in covered.gaps],
            "judges": covered.judges,
            "agreement": {judge: asdict(it) for judge, it in covered.agreement.items()},
            "llm": covered.llm and asdict(covered.llm),
            "notes": covered.notes,
        },
    }


def iso(at: int | None, window: Window) -> str | None:
    return None if at is None else window.local(at).isoformat()


def room_key_json(key: RoomKey) -> Json:
    return {"chat_id": key.chat_id, "topic_id": key.topic_id if key.topic_id > 0 else None}


def room_json(room: Room) -> Json:
    return room_key_json(room.key) | {
        "topic_known": room.key.topic_id != UNKNOWN_TOPIC,
        "title": room.title,
        "chat": room.chat.title,
        "messages": room.messages,
        "cards": room.cards,
        "unread": room.unread,
        "server_unread": room.server_unread,
        "never_opened": room.never_opened,
        "muted": room.muted,
        "senders": [
            {
                "id": volume.sender.id,
                "name": volume.sender.name,
                "kind": volume.sender.kind,
                "messages": volume.messages,
                "characters": volume.characters,
                "classes": volume.by_class,
            }
            for volume in room.senders
        ],
    }


def condition_json(condition: Condition, window: Window, *, brief: bool = False) -> Json:
    """`brief` bounds what grows with the cards: a fault that flaps all month has thousands of episodes."""
    movement, most = condition.movement, _BRIEF_ITEMS if brief else len(condition.cards) + len(condition.episodes)
    reasons = list(dict.fromkeys(filter(None, (it.card.wording.why for it in condition.cards))))
    return {
        "id": condition.id,
        "title": condition.title,
        "count": len(condition.cards),
        "claimed": condition.claimed,
        "grade": condition.grade,
        "verdict": condition.verdict,
        "state": condition.state,
        "movement": movement and {"from": movement.start, "to": movement.end},
        "reason": condition.reason,
        "quote": condition.quote[: _BRIEF_QUOTE if brief else None],
        "link": condition.link,
        "next_step": condition.next_step,
        "source": condition.source.name,
        "judge": condition.lead.judge,
        "needs_owner": condition.needs_owner,
        "in_doubt": condition.in_doubt,
        "marks": sorted(condition.marks),
        "reopened": condition.reopened,
        "first": iso(condition.cards[0].card.at, window),
        "last": iso(condition.cards[-1].card.at, window),
        "grouped_by": reasons[:most],
        "episode_count": len(condition.episodes),
        "episodes": [_episode_json(episode, window) for episode in condition.episodes[-most:]],
    }


def _episode_json(episode: Episode, window: Window) -> Json:
    return {
        "started": iso(episode.started_at, window),
        "ended": iso(episode.ended_at, window),
        "ending": episode.ending,
        "cards": len(episode.firings),
        "answered": episode.answered,
    }


def card_json(judged: Judged, window: Window) -> Json:
    card = judged.card
    return {
        **room_key_json(card.room),
        "message_ids": card.message_ids,
        "at": iso(card.at, window),
        "condition": condition_of(card),
        "text": card.text,
        "claimed": card.claimed,
        "grade": judged.grade,
        "confidence": judged.confidence and round(judged.confidence, 3),
        "verdict": judged.verdict,
        "deserved": judged.deserved,
        "judge": judged.judge,
        "unread": judged.unread,
        "deleted": card.deleted,
    }


def finding_json(finding: Finding) -> Json:
    return {
        "kind": finding.kind,
        "condition": finding.condition,
        **room_key_json(finding.room),
        "message_ids": finding.message_ids,
        "summary": finding.summary,
        "next_step": finding.next_step,
        **finding.details,
    }


def _driver_json(driver: Driver) -> Json:
    return {
        "name": driver.source.name,
        "sender_id": driver.source.sender_id,
        "driver": driver.kind,
        "interval_seconds": driver.interval,
        "failures": driver.failures,
        "reports": driver.reports,
    }


def write_json(document: Mapping[str, Any], write: Callable[[str], object]) -> None:
    """A key to a line, and an item to a line where the value is an iterator. ASCII, so safe on any terminal."""
    encode = json.JSONEncoder(check_circular=False).encode
    for place, (key, value) in enumerate(document.items()):
        write(f"{',' if place else '{'}\n  {encode(key)}: ")
        if isinstance(value, Iterator):
            write("[")
            for number, item in enumerate(value):
                write(f"{',' if number else ''}\n    {encode(item)}")
            write("\n  ]")
        else:
            write(encode(value))
    write("\n}\n")
