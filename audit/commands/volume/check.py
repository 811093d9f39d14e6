"""The check before a client meeting: who fills each room."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from audit.archive import Archive
from audit.cards.reader import read_messages
from audit.errors import UsageError
from audit.findings.outshouting import find_outshouting
from audit.home.query import Query
from audit.home.scope import chats_called, find_room, senders_called
from audit.home.workspace import Workspace
from audit.measures.periods import measure_held, period_before
from audit.measures.rooms import measure_rooms
from audit.measures.volume import is_other_person, measure_jobs, measure_owners, measure_people, present_in
from audit.model.audit import Audit, Room
from audit.model.cards import Card, Source
from audit.model.history import Chat, RoomKey
from audit.model.time import HOUR, Window
from audit.model.volume import Person, RoomVolume, Volume
from audit.pipeline import Auditor, auditing
from audit.text.phrases import listing, period

READ_STATE = "Telegram shows only your own read state. Whether other people read these messages is not visible."
Owned = Mapping[str, set[RoomKey]]


def run_volume(workspace: Workspace, query: Query) -> Volume:
    with auditing(workspace, query, max(0, period_before(query.window(workspace)).since)) as auditor:
        archive, audit = auditor.archive, auditor.audit()
        previous = period_before(audit.window)
        # Messages after the period are classed too, because an answer may be among them.
        until = max(audit.window.until, auditor.last_seen or 0)
        read_messages(archive, workspace.config, previous.since, until, workspace.progress)
        whole = not _lacking(auditor, audit.window, audit.window)
        before, uncompared = _rooms_before(auditor, audit, previous)
        owned, mistakes = _owned_rooms(workspace, archive, audit)
        people = _people(archive, audit, owned, workspace.thresholds.client_answer_hours * HOUR)
        cards_before = _cards_by_source(archive.cards.between(previous.since, previous.until))

    cards = _cards_by_source(judged.card for judged in audit.cards)
    rooms = tuple(
        RoomVolume(
            room=room,
            before=before.get(key),
            people=people[key],
            jobs=measure_jobs(cards[key], cards_before[key] if key in before else None),
            owners=tuple(name for name, keys in owned.items() if key in keys),
        )
        for key, room in audit.rooms.items()
        if people[key] or query.rooms or (query.chats and not room.chat.has_topics)
    )
    findings = [finding for room in rooms for finding in find_outshouting(room, audit.window, workspace.thresholds)]
    audit = replace(
        audit,
        findings=tuple(sorted(findings, key=lambda finding: -finding.harm)),
        coverage=replace(audit.coverage, notes=(READ_STATE, *uncompared, *mistakes, *audit.coverage.notes)),
    )
    return Volume(audit, whole, previous, rooms, tuple(measure_owners(owned, audit.rooms, before)))


def _lacking(auditor: Auditor, stretch: Window, one_period: Window) -> tuple[Chat, ...]:
    """The chats that are not held throughout a stretch. The shorter the period, the less of it may be missing."""
    slack = min(auditor.workspace.thresholds.stale_archive_hours * HOUR, (one_period.until - one_period.since) // 20)
    return measure_held(stretch, auditor.scope.chats.values(), auditor.archive.chats.reach(), slack).lacking


def _rooms_before(auditor: Auditor, audit: Audit, previous: Window) -> tuple[dict[RoomKey, Room], list[str]]:
    """The rooms of the chats that are held through both periods, as they were before; and a note on the others."""
    archive, scope = auditor.archive, auditor.scope
    both = replace(audit.window, since=previous.since)
    lacking = _lacking(auditor, both, previous)
    tallies = [tally for tally in archive.messages.tally(previous) if tally.room in scope]
    found = measure_rooms(scope, tallies, (), archive.chats.topics(), archive.senders.all(), {})
    rooms = {
        key: found.get(key) or replace(room, senders=())
        for key, room in audit.rooms.items()
        if room.chat not in lacking
    }
    titles = listing([chat.title for chat in lacking])
    note = f"Not compared with the period before: {titles}. The archive does not hold all of {period(both)}."
    return rooms, [note] if lacking else []


def _owned_rooms(workspace: Workspace, archive: Archive, audit: Audit) -> tuple[Owned, list[str]]:
    """The rooms that `[owners]` gives to each name, and a note for each entry that names no one room or chat."""
    chats, topics = archive.chats.all().values(), archive.chats.topics()
    owned, mistakes = defaultdict(set), []
    for owner, names in workspace.config.owners.items():
        for name in map(str, names):
            try:
                owned[owner].add(find_room(chats, topics, name))
            except UsageError as error:
                whole = {chat.id for chat in chats_called(chats, name)}
                owned[owner] |= {key for key in audit.rooms if key.chat_id in whole}
                if not whole:
                    mistakes.append(f"Left out of {owner}'s rooms in audit.toml: {error}")
    return owned, mistakes


def _people(archive: Archive, audit: Audit, owned: Owned, answer_within: int) -> dict[RoomKey, tuple[Person, ...]]:
    store, window = archive.talk, audit.window
    others = {id: sender for id, sender in archive.senders.all().items() if is_other_person(sender)}
    owners: dict[RoomKey, list[int]] = defaultdict(list)
    for name, keys in owned.items():
        for key in keys:
            owners[key] += [sender.id for sender in senders_called(others.values(), name)]

    people = {}
    for chat_id in {key.chat_id for key in audit.rooms}:
        last_wrote = store.last_wrote(chat_id, window.until)
        wrote = {key: times.keys() & others.keys() for key, times in last_wrote.items()}
        members = archive.chats.members(chat_id) & others.keys()
        for key, room in audit.rooms.items():
            if key.chat_id == chat_id:
                present = [others[id] for id in present_in(key, members, owners[key], wrote)]
                remarks = store.remarks(key, window.since) if present else []
                people[key] = measure_people(room, present, last_wrote.get(key, {}), remarks, window, answer_within)
    return people


def _cards_by_source(cards: Iterable[Card]) -> Mapping[RoomKey, Counter[Source]]:
    by_room: dict[RoomKey, Counter[Source]] = defaultdict(Counter)
    for card in cards:
        by_room[card.room][card.source] += 1
    return by_room
