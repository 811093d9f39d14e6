"""The rooms of one archive: their senders, people, weeks, faults and fixes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from audit.archive import Archive
from audit.commands.verify.outcome import verify
from audit.commands.volume.selection import RoomSet
from audit.findings.outshouting import find_outshouting
from audit.home.scope import full_title, senders_called
from audit.measures.incidents import measure_incidents, title_among
from audit.measures.periods import measure_held, period_before
from audit.measures.rooms import measure_rooms
from audit.measures.volume import as_seen_by, is_other_person, measure_jobs, measure_people, present_in, weeks_of
from audit.model.audit import Audit, Room
from audit.model.cards import Card, Source
from audit.model.history import Chat, RoomKey, Sender
from audit.model.time import HOUR, Window
from audit.model.volume import Person, RoomFix, RoomVolume, Week
from audit.pipeline import Auditor
from audit.text.phrases import listing, period


class CountedRooms(NamedTuple):
    audit: Audit
    whole: bool
    rooms: list[RoomVolume]


def count_rooms(auditor: Auditor, audit: Audit, owned: Mapping[str, RoomSet], operator: int | None) -> CountedRooms:
    """Every room of an audit. `operator` is the user whom the page calls "you", whoever's archive this is."""
    workspace, archive, window = auditor.workspace, auditor.archive, audit.window
    previous = period_before(window)
    # Messages after the period are classed too, because an answer may be among them.
    auditor.read_messages(replace(previous, until=max(window.until, auditor.last_seen or 0)))
    senders = _with_owners_as_people(archive.senders.all(), owned)
    if audit.identity.user_id != operator:
        senders = {id: as_seen_by(operator, sender) for id, sender in senders.items()}

    def rooms_during(stretch: Window, lacking: Iterable[Chat]) -> dict[RoomKey, Room]:
        tallies = [tally for tally in archive.messages.tally(stretch) if tally.room in auditor.scope]
        found, left_out = measure_rooms(auditor.scope, tallies, (), {}, senders, {}), set(lacking)
        return {
            key: replace(room, senders=found[key].senders if key in found else ())
            for key, room in audit.rooms.items()
            if room.chat not in left_out
        }

    both = replace(window, since=previous.since)
    uncompared = _lacking(auditor, both, previous)
    now, before = rooms_during(window, ()), rooms_during(previous, uncompared)
    weeks = {week: rooms_during(week, _lacking(auditor, week, window)) for week in weeks_of(window)}
    owners = {key: tuple(name for name, rooms in owned.items() if key in rooms) for key in now}
    people = _people(archive, now, senders, owners, window, workspace.thresholds.client_answer_hours * HOUR)
    cards = _cards_by_source(judged.card for judged in audit.cards)
    looping = _cards_by_source(judged.card for judged in audit.cards if judged.pattern == "loop")
    cards_before = _cards_by_source(archive.cards.between(previous.since, previous.until))
    incidents, fixes = measure_incidents(archive, audit, operator), _fixes(auditor, audit)

    rooms = []
    for key, room in now.items():
        volume = RoomVolume(
            room=room,
            name=full_title(room.chat, room.title),
            account=workspace.account,
            before=before.get(key),
            weeks=tuple(Week(week, held.get(key)) for week, held in weeks.items()),
            people=people[key],
            jobs=measure_jobs(cards[key], cards_before[key] if key in before else None),
            stuck=tuple(looping[key]),
            owners=owners[key],
            forum_owners=tuple(name for name, rooms in owned.items() if key.chat_id in rooms.chats),
            incidents=tuple(incidents[key]),
            fixes=tuple(fixes[key]),
        )
        rooms.append(replace(volume, findings=tuple(find_outshouting(volume, window, workspace.thresholds))))
    if uncompared:
        titles = listing([chat.title for chat in uncompared])
        note = f"Not compared with the period before: {titles}. The archive does not hold all of {period(both)}."
        audit = replace(audit, coverage=replace(audit.coverage, notes=(note, *audit.coverage.notes)))
    return CountedRooms(audit, not _lacking(auditor, window, window), rooms)


def _with_owners_as_people(senders: Mapping[int, Sender], owners: Iterable[str]) -> dict[int, Sender]:
    """An export does not say who is a person, but `[owners]` does."""
    named = (it for name in owners for it in senders_called(senders.values(), name) if it.kind == "unknown")
    return {**senders, **{it.id: replace(it, kind="human") for it in named}}


def _lacking(auditor: Auditor, stretch: Window, one_period: Window) -> tuple[Chat, ...]:
    """The chats that are not held throughout a stretch. The shorter the period, the less of it may be missing."""
    slack = min(auditor.workspace.thresholds.stale_archive_hours * HOUR, (one_period.until - one_period.since) // 20)
    return measure_held(stretch, auditor.scope.chats.values(), auditor.archive.chats.reach(), slack).lacking


def _people(
    archive: Archive,
    rooms: Mapping[RoomKey, Room],
    senders: Mapping[int, Sender],
    owners: Mapping[RoomKey, Iterable[str]],
    window: Window,
    answer_within: int,
) -> dict[RoomKey, tuple[Person, ...]]:
    others = {id: sender for id, sender in senders.items() if is_other_person(sender)}
    people = {}
    for chat_id in {key.chat_id for key in rooms}:
        last_wrote = archive.talk.last_wrote(chat_id, window.until)
        wrote = {key: times.keys() & others.keys() for key, times in last_wrote.items()}
        members = archive.chats.members(chat_id) & others.keys()
        for key, room in rooms.items():
            if key.chat_id == chat_id:
                owning = [sender.id for name in owners[key] for sender in senders_called(others.values(), name)]
                present = [others[id] for id in present_in(key, members, owning, wrote)]
                remarks = archive.talk.remarks(key, window.since) if present else []
                people[key] = measure_people(room, present, last_wrote.get(key, {}), remarks, window, answer_within)
    return people


def _fixes(auditor: Auditor, audit: Audit) -> Mapping[RoomKey, list[RoomFix]]:
    """The last `rule --fixed` on each condition, in every room that had the condition before it."""
    rulings, fixes = auditor.archive.rulings.by_condition(), defaultdict(list)
    for condition in audit.conditions:
        times = [it.at for it in rulings.get(condition.id, ()) if it.mark == "fixed" and it.at in audit.window]
        if times:
            outcome = verify(audit, condition, times[-1], auditor.workspace.thresholds.missed_repeats)
            earlier = outcome.deliveries.before
            for key in {judged.card.room for judged in earlier}:
                title = title_among([judged for judged in earlier if judged.card.room == key])
                fixes[key].append(RoomFix(condition.id, title, times[-1], outcome.answer))
    return fixes


def _cards_by_source(cards: Iterable[Card]) -> Mapping[RoomKey, Counter[Source]]:
    by_room: dict[RoomKey, Counter[Source]] = defaultdict(Counter)
    for card in cards:
        by_room[card.room][card.source] += 1
    return by_room
