"""`volume` as JSON. A room has the report's keys, and more."""

from audit.commands.volume.page import volume_headline
from audit.model.time import Window
from audit.model.volume import OwnerVolume, Person, RoomVolume, Totals, Volume
from audit.render.document import Json, finding_json, frame_json, iso, room_json, room_key_json
from audit.render.summary import BRIEF_CONDITIONS


def volume_json(volume: Volume, *, brief: bool = False) -> Json:
    audit, window = volume.audit, volume.audit.window
    document = frame_json(audit) | {
        "headline": " ".join(volume_headline(volume)),
        "findings": map(finding_json, audit.findings[: BRIEF_CONDITIONS if brief else None]),
    }
    if brief:
        return document
    return document | {
        "previous_window": {"since": iso(volume.previous.since, window), "until": iso(volume.previous.until, window)},
        "rooms": (_room_json(room, window) for room in volume.rooms),
        "owners": map(_owner_json, volume.owners),
    }


def _room_json(volume: RoomVolume, window: Window) -> Json:
    before = volume.before
    return room_json(volume.room) | {
        "owners": volume.owners,
        "totals": volume.totals._asdict(),
        "people": [_person_json(person, window) for person in volume.people],
        "jobs": [{"name": it.source.name, "cards": it.cards, "previous_cards": it.cards_before} for it in volume.jobs],
        "previous": before
        and {
            "messages": before.messages,
            "totals": Totals.of(before)._asdict(),
            "senders": room_json(before)["senders"],
        },
    }


def _person_json(person: Person, window: Window) -> Json:
    return {
        "id": person.sender.id,
        "name": person.sender.name,
        "kind": person.sender.kind,
        "messages": person.messages,
        "last_wrote": iso(person.last_wrote, window),
        "unanswered": [{"message_id": it.id, "at": iso(it.at, window), "text": it.text} for it in person.unanswered],
    }


def _owner_json(owner: OwnerVolume) -> Json:
    return {
        "name": owner.name,
        "rooms": [room_key_json(room.key) for room in owner.rooms],
        "totals": owner.now._asdict(),
        "previous": owner.before and owner.before._asdict(),
    }
