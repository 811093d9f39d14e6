"""`volume` as JSON. A room has the report's keys, and more."""

from audit.commands.volume.page import volume_headline
from audit.model.audit import Audit, Room
from audit.model.volume import Incident, OwnerVolume, Person, RoomVolume, Totals, Volume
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
        "rooms": (_room_json(room, volume) for room in volume.rooms),
        "owners": (_owner_json(owner, volume) for owner in volume.owners),
    }


def _room_json(room: RoomVolume, volume: Volume) -> Json:
    before, window = room.before, volume.audit.window
    return room_json(room.room) | {
        "account": room.account,
        "owners": room.owners,
        "totals": room.totals._asdict(),
        "readers": [{key: value for key, value in it._asdict().items() if key != "you"} for it in room.readers],
        "people": [_person_json(person, room, volume) for person in room.people],
        "jobs": [{"name": it.source.name, "cards": it.cards, "previous_cards": it.cards_before} for it in room.jobs],
        "previous": before and _sent_json(before),
        "weeks": [
            {"since": iso(days.since, window), "until": iso(days.until, window), "sent": held and _sent_json(held)}
            for days, held in room.weeks
        ],
        "faults": [_fault_json(it, volume.audit) for it in room.incidents],
        "fixes": [it._asdict() | {"at": iso(it.at, window)} for it in room.fixes],
    }


def _sent_json(room: Room) -> Json:
    return {"messages": room.messages, "totals": Totals.of(room)._asdict(), "senders": room_json(room)["senders"]}


def _person_json(person: Person, room: RoomVolume, volume: Volume) -> Json:
    window = volume.audit.window
    return {
        "id": person.sender.id,
        "name": person.sender.name,
        "kind": person.sender.kind,
        "messages": person.messages,
        "last_wrote": iso(person.last_wrote, window),
        "unanswered": [
            {
                "message_id": it.id,
                "at": iso(it.at, window),
                "text": it.text,
                "is_reply": it.is_reply,
                "open_faults": [fault.condition for fault in volume.open_at(room, it.at)],
            }
            for it in person.unanswered
        ],
    }


def _fault_json(fault: Incident, audit: Audit) -> Json:
    return {
        "condition": fault.condition,
        "title": fault.title,
        "sure": fault.sure,
        "open": fault.is_open,
        "cards": fault.cards,
        "started_at": iso(fault.started_at, audit.window),
        "ended_at": iso(fault.ended_at, audit.window),
        "answered": fault.answered,
        "unanswered_seconds": fault.unanswered_for(audit.as_of),
        "link": fault.link,
    }


def _owner_json(owner: OwnerVolume, volume: Volume) -> Json:
    return {
        "name": owner.name,
        "rooms": [room_key_json(it.room.key) for it in owner.rooms],
        "totals": owner.now._asdict(),
        "previous": owner.before and owner.before._asdict(),
        "unanswered": owner.unanswered,
        "open_faults": volume.open_faults(owner),
    }
