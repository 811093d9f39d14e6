"""Giving every stored card a reading. Two cards share one only where the model makes the same of both."""

from collections import Counter, deque
from collections.abc import Callable
from math import inf
from time import monotonic, process_time

from audit.archive import Archive
from audit.archive.readings import Readable
from audit.judge import version
from audit.judge.deep import HEAD, SecondReader, is_uncleared
from audit.judge.texts import Reader
from audit.model.audit import Gap
from audit.model.cards import DEEP, EMBEDDED, RECOVERY, Reading, Status
from audit.model.time import Window
from audit.progress import Progress

_CARDS_AT_ONCE, _CARDS_IN_HASTE = 256, 4


def grade_cards(archive: Archive, judge: Reader, since: int, until: int, progress: Progress) -> None:
    """Read the ungraded cards of a period, committing batch by batch. Raises ModelUnavailable if there is no model."""
    unread = _awaiting_model(archive, since, until)
    stored: dict[Reading, int] = {}
    for start in range(0, len(unread), _CARDS_AT_ONCE):
        _read(archive, judge, batch := unread[start : start + _CARDS_AT_ONCE], stored)
        archive.commit()
        progress.step("Grading cards", start + len(batch), len(unread))


def grade_in_haste(
    archive: Archive, judge: Reader, period: Window, order: Callable[[list[Readable]], list[Readable]], seconds: float
) -> list[Readable]:
    """Read a period's ungraded cards in some order, for so many seconds of CPU, and return those that are left.

    The clock starts after the first card, which may have to fetch the model.
    """
    waiting = deque(order(_awaiting_model(archive, period.since, period.until)))
    if waiting:
        _read(archive, judge, [waiting.popleft()], {})
    deadline = process_time() + seconds
    while waiting and process_time() < deadline:
        _read(archive, judge, [waiting.popleft() for _ in range(min(_CARDS_IN_HASTE, len(waiting)))], {})
    archive.commit()
    return list(waiting)


def _awaiting_model(archive: Archive, since: int, until: int) -> list[Readable]:
    """Newest first. Recovery notices need no model, so they are graded here, even where there is none."""
    _discard_outdated(archive)
    unread = archive.readings.unread(since, until)
    if recoveries := [card.id for card in unread if card.status == "resolved"]:
        recovery = archive.readings.find("resolved") or archive.readings.add("resolved", RECOVERY)
        archive.readings.give((id, recovery) for id in recoveries)
    return [card for card in unread if card.status != "resolved"]


def reread_cards(
    archive: Archive, deep: SecondReader | None, since: int, until: int, progress: Progress, seconds: float = inf
) -> list[Gap]:
    """Have the deep reader read what the small model did not clear, for so long at most. Each reading is committed."""
    if deep is None:
        return []
    deadline = monotonic() + seconds
    uncleared = {id: reading for id, reading in archive.readings.all().items() if is_uncleared(reading)}
    waiting = _by_urgency([(card, uncleared[id]) for card, id in archive.readings.read_as(uncleared, since, until)])
    for done, (card, first) in enumerate(waiting, 1):
        key = f"{DEEP} {card.status} {first.trait}\n{card.body}"
        id = archive.readings.find(key)
        if id is None and (second := deep.reread(card.body, card.status, first)) is not first:
            id = archive.readings.add(key, second)
            archive.commit()
            progress.step("Reading deeply", done, len(waiting))
            if monotonic() >= deadline:
                deep.stop("Its time was up, and the next run goes on. `forum-audit report` catches up at once.")
        if id is not None:
            archive.readings.give([(card.id, id)])
    archive.commit()
    return deep.take_gaps()


def _by_urgency(newest_first: list[tuple[Readable, Reading]]) -> list[tuple[Readable, Reading]]:
    """The newest card of each wording, most dangerous first, and then in turn the cards before those."""
    newer: Counter[int] = Counter()
    rank = {}
    for card, first in newest_first:
        rank[card.id] = newer[card.wording_id], -round(first.danger, 1)
        newer[card.wording_id] += 1
    return sorted(newest_first, key=lambda pair: rank[pair[0].id])


def reading_key(body: str, status: Status | None) -> str:
    """All that the embedded judge's reading of a card depends on. It sees no clock times, ids or capitals."""
    from audit.judge.tokens import plain  # loads numpy

    return "\n".join([f"{EMBEDDED} {status}", *map(plain, body.splitlines())])


def _discard_outdated(archive: Archive) -> None:
    """The small model has a vote in each deep reading, so a change to either outdates those."""
    for judge, name, current in ((EMBEDDED, "judge", version()), (DEEP, "deep", version() + version(HEAD))):
        if archive.state.get(name) != current:
            archive.readings.discard(judge)
            archive.state.put(name, current)


def _read(archive: Archive, judge: Reader, cards: list[Readable], stored: dict[Reading, int]) -> None:
    """`stored` has the ids of this run's readings. A template's cards mostly come out the same, and share one row."""
    keys = [reading_key(card.body, card.status) for card in cards]
    distinct = dict(zip(keys, cards, strict=True))
    ids = archive.readings.find_all(distinct)
    if new := {key: card for key, card in distinct.items() if key not in ids}:
        for (key, card), reading in zip(new.items(), judge.read([card.body for card in new.values()]), strict=True):
            given = reading.given(card.status)
            ids[key] = stored.get(given) or stored.setdefault(given, archive.readings.add(key, given))
    archive.readings.give((card.id, ids[key]) for card, key in zip(cards, keys, strict=True))
