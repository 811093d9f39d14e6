"""`outshouting`: machines fill a room that a person is meant to talk in."""

from collections.abc import Iterator, Sequence

from audit.model.audit import Finding
from audit.model.thresholds import Thresholds
from audit.model.time import Window
from audit.model.volume import Person, RoomVolume
from audit.text.phrases import count, day, listing

KIND = "outshouting"
_JOBS_NAMED = 3
_LOUD_SHARE = 0.2
_DIGEST_FROM_A_DAY = 2


def find_outshouting(volume: RoomVolume, window: Window, limits: Thresholds) -> Iterator[Finding]:
    """One finding for each person who has written in the room, and one for all who never have."""
    bots = volume.room.machine_messages
    if not bots or bots < limits.outshouting_messages:
        return
    drowned = [person for person in volume.people if bots >= limits.outshouting_ratio * person.messages]
    for person in drowned:
        if person.last_wrote is not None:
            yield _finding(volume, [person], window)
    if silent := [person for person in drowned if person.last_wrote is None]:
        yield _finding(volume, silent, window)


def _finding(volume: RoomVolume, people: Sequence[Person], window: Window) -> Finding:
    room, person = volume.room, people[0]
    bots, waiting = room.machine_messages, person.unanswered
    summary = f"In {volume.name}, bots sent {count(bots, 'message')} and {_said(people, bots, window)}."
    if waiting:
        summary += f" {count(len(waiting), 'message')} from {person.sender.name} went unanswered."
    return Finding(
        kind=KIND,
        condition=None,
        room=room.key,
        message_ids=tuple(message.id for message in waiting),
        summary=summary,
        next_step=f"Answer {person.sender.name}. {remedy(volume)}" if waiting else remedy(volume),
        # Someone who is waiting for an answer comes first, and someone who never wrote comes last.
        harm=bool(waiting) + (person.last_wrote is not None) + bots / (bots + person.messages + 1),
        details={
            "people": [{"id": it.sender.id, "name": it.sender.name} for it in people],
            "bot_messages": bots,
            "person_messages": person.messages,
            "ratio": round(bots / person.messages, 1) if person.messages else None,
            "jobs": [{"name": job.source.name, "cards": job.cards} for job in volume.jobs],
        },
    )


def _said(people: Sequence[Person], bots: int, window: Window) -> str:
    person = people[0]
    if person.last_wrote is None:
        return f"{listing([it.sender.name for it in people], 3)} sent none, and none earlier in the archive"
    if not person.messages:
        return f"{person.sender.name} sent none, having last written on {day(person.last_wrote, window)}"
    return f"{person.sender.name} sent {person.messages:,} ({round(bots / person.messages, 1):,g} to 1)"


def remedy(volume: RoomVolume) -> str:
    """Names nothing from outside the room, so that it can be shown to those in it."""
    if volume.stuck:
        return f"Find out why {listing([it.name for it in volume.stuck])} got stuck in a loop. Do not silence it."
    cards = sum(job.cards for job in volume.jobs)
    if 2 * cards < volume.room.machine_messages:
        bots = [it.sender.name for it in volume.room.senders if it.sender.kind == "bot"]
        return f"Have {listing(bots, _JOBS_NAMED)} keep progress and long answers out of this room."
    jobs = [job for job in volume.jobs[:_JOBS_NAMED] if job.cards >= _LOUD_SHARE * cards] or volume.jobs[:_JOBS_NAMED]
    names, theirs = listing([job.source.name for job in jobs]), sum(job.cards for job in jobs)
    change = "into one daily digest" if _is_frequent(volume) else "to a room of their own"
    return (
        f"Move the routine reports of {names} {change}, and still report faults here at once. "
        f"That covers up to {theirs:,} of {count(cards, 'automatic message')}."
    )


def proposal(volume: RoomVolume) -> str:
    """The remedy, if it is worth a meeting's time. A daily report in a room where nobody ever talked is not."""
    talked_in = any(person.last_wrote is not None for person in volume.people)
    return remedy(volume) if volume.findings and (talked_in or _is_frequent(volume)) else ""


def _is_frequent(volume: RoomVolume) -> bool:
    return volume.room.machine_messages > _DIGEST_FROM_A_DAY * sum(week.days.days for week in volume.weeks)
