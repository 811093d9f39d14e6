"""What the stored watermarks say about reading, and what people did about the cards."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf
from statistics import median_low

from audit.model.audit import Audit
from audit.model.cards import CLAIMS, Card, Claim
from audit.model.history import RoomKey, Watermark
from audit.model.review import ReadTime, Reception
from audit.model.time import DAY, HOUR, Window

Watermarks = Mapping[RoomKey, Sequence[Watermark]]
"""Each room's states, oldest first."""
Messages = Collection[tuple[int, int]]
_LAST_WEEK = 7 * DAY
"""An earlier pull missed too much of the month to be preferred to any later one."""


def pull_nearest(window: Window, history: Watermarks) -> int | None:
    """The moment whose read state best stands for the window's end: a later pull may follow a "mark all as read"."""
    end, marks = window.until, [mark for marks in history.values() for mark in marks]
    # A pull from before the window saw none of its messages.
    pulls = {at for mark in marks for at in (mark.first_seen, mark.last_seen) if at >= window.since}
    if not pulls:
        return None
    if history.keys() == {mark.room for mark in marks if mark.first_seen <= end <= mark.last_seen}:
        return end  # the pulls on either side saw the same
    nearest = min(pulls, key=lambda at: (at < end - _LAST_WEEK, abs(at - end), at))
    # One pull reaches its chats one after the other, so wait for its first sight of each room.
    sights = (next((it.first_seen for it in marks if it.last_seen >= nearest), 0) for marks in history.values())
    return max([nearest, *(at for at in sights if at < nearest + HOUR)])


def measure_read_times(audit: Audit, history: Watermarks) -> tuple[ReadTime, ...]:
    """By claimed urgency: all rooms together, then each room, loudest first."""
    waits: dict[tuple[RoomKey | None, Claim], list[tuple[int, float]]] = defaultdict(list)
    for card in (judged.card for judged in audit.cards if not judged.card.deleted):
        if wait := _wait(card, history.get(card.room, ())):
            waits[None, card.claimed].append(wait)
            waits[card.room, card.claimed].append(wait)
    times = []
    for key, room in ((None, None), *audit.rooms.items()):
        for claimed in CLAIMS:
            if found := waits.get((key, claimed)):
                # Each wait lies between its bounds, so the median wait lies between the medians of the bounds.
                lows, highs = zip(*found, strict=True)
                at_most = None if median_low(highs) == inf else median_low(highs)
                times.append(ReadTime(room, claimed, len(found), highs.count(inf), median_low(lows), at_most))
    return tuple(times)


def _wait(card: Card, marks: Sequence[Watermark]) -> tuple[int, float] | None:
    """From the last pull that found it unread to the first that found it passed. None if no pull came after it."""
    if not marks or marks[-1].last_seen < card.at:
        return None
    passed = bisect_left(marks, True, key=lambda mark: not mark.leaves_unread(card.message_ids[-1]))
    at_least = max(0, marks[passed - 1].last_seen - card.at) if passed else 0
    if passed == len(marks):
        return at_least, inf
    mark = marks[passed]
    return at_least, (mark.first_seen if mark.first_seen >= card.at else mark.last_seen) - card.at


def measure_receptions(audit: Audit, replied: Messages, reacted: Messages) -> Iterator[Reception]:
    for claimed in CLAIMS:
        if cards := [judged.card for judged in audit.cards if judged.card.claimed == claimed]:
            yield Reception(
                claimed,
                len(cards),
                replied=sum(card.is_among(replied) for card in cards),
                reacted=sum(card.is_among(reacted) for card in cards),
                muted=_count_known([audit.rooms[card.room].muted for card in cards]),
                soundless=_count_known([card.silent for card in cards]),
            )


def _count_known(flags: Sequence[bool | None]) -> int | None:
    return None if flags.count(None) == len(flags) else flags.count(True)
