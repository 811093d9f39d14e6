"""Giving every stored card a reading, while asking the model about as few as possible.

Cards of one wording differ only in their figures. So the judge reads the cards at the extremes of each figure, and
where those disagree (a disk at 81% and at 99%), it bisects along that figure until it has found the boundary.
"""

from collections.abc import Generator, Sequence
from itertools import pairwise
from math import isclose

from audit.archive import Archive
from audit.archive.cards import Ungraded
from audit.judge import version
from audit.judge.texts import Reader
from audit.model.cards import RECOVERY, Reading, Status
from audit.progress import Progress

_READ_ALL_UP_TO = 4
_MOST_FIGURES = 12
"""A long report holds many figures; beyond this many, only those that vary most are probed."""
_MOST_BISECTIONS = 24
_CLOSE_ENOUGH = 0.03
"""A boundary is found once the cards on either side of it differ by this share of their figure."""
_WORDINGS_AT_ONCE = 64

Stored = tuple[int, Reading]
Plan = Generator[list[str], list[Stored], list[tuple[int, int]]]
"""Asks for readings of bodies, round by round, and ends with a reading id for each card id."""


def grade_cards(archive: Archive, judge: Reader, since: int, until: int, progress: Progress) -> None:
    """Read the ungraded cards of a period, committing batch by batch. Raises ModelUnavailable if there is no model."""
    if archive.state.get("judge") != version():
        archive.cards.clear_readings()
        archive.state.put("judge", version())
    waiting = archive.cards.count_ungraded(since, until)
    if not waiting:
        return
    wordings = archive.cards.wordings()
    # Recovery notices go first: they need no model, so they are graded even where there is none.
    for recovery in (True, False):
        ids = [id for id in waiting if (wordings[id].status == "resolved") == recovery]
        for start in range(0, len(ids), _WORDINGS_AT_ONCE):
            batch = ids[start : start + _WORDINGS_AT_ONCE]
            plans = [(_plan(archive.cards.ungraded(id, since, until)), wordings[id].status) for id in batch]
            _carry_out(archive, judge, plans)
            archive.commit()
            progress.step("Grading wordings", start + len(batch), len(ids))


def _carry_out(archive: Archive, judge: Reader, plans: list[tuple[Plan, Status | None]]) -> None:
    """Advance all plans in step, so that the model gets their questions in one batch."""
    asking = [(plan, status, next(plan)) for plan, status in plans]
    while asking:
        answers = _answer(archive, judge, {(body, status) for _, status, bodies in asking for body in bodies})
        asked, asking = asking, []
        for plan, status, bodies in asked:
            try:
                asking.append((plan, status, plan.send([answers[body, status] for body in bodies])))
            except StopIteration as finished:
                archive.cards.set_readings(finished.value)


def _answer(
    archive: Archive, judge: Reader, questions: set[tuple[str, Status | None]]
) -> dict[tuple[str, Status | None], Stored]:
    cached = {(body, status): archive.cards.cached_reading(f"{version()} {status}", body) for body, status in questions}
    bodies = sorted({body for (body, status), known in cached.items() if not known and status != "resolved"})
    fresh = dict(zip(bodies, judge.read(bodies), strict=True)) if bodies else {}
    answers = {}
    for (body, status), known in cached.items():
        if known is None:
            reading = RECOVERY if status == "resolved" else fresh[body].given(status)
            known = archive.cards.cache_reading(f"{version()} {status}", body, reading), reading
        answers[body, status] = known
    return answers


def _plan(cards: Sequence[Ungraded]) -> Plan:
    distinct = list({card.figures: card for card in cards}.values())
    extremes = _extremes(distinct)
    probes = distinct if len(distinct) <= _READ_ALL_UP_TO else [card for pair in extremes.values() for card in pair]
    read = dict(zip((card.figures for card in probes), (yield [card.body for card in probes]), strict=True))
    if len(read) == len(distinct):
        return [(card.id, read[card.figures][0]) for card in cards]

    slot = max(extremes, key=lambda slot: _disagreement(*(read[card.figures][1] for card in extremes[slot])))
    ordered = sorted(distinct, key=lambda card: card.figures[slot])
    for figures in (ordered[0].figures, ordered[-1].figures):
        twin = next(card for card in extremes[slot] if card.figures[slot] == figures[slot])
        read.setdefault(figures, read[twin.figures])
    budget = len(read) + _MOST_BISECTIONS
    while len(read) < budget and (middles := _between_disagreements(ordered, read, slot)):
        read |= zip((card.figures for card in middles), (yield [card.body for card in middles]), strict=True)

    nearest = _nearest_read(ordered, read, slot)
    return [(card.id, nearest[card.figures]) for card in cards]


def _extremes(cards: Sequence[Ungraded]) -> dict[int, tuple[Ungraded, Ungraded]]:
    """For each figure that varies, the cards with its lowest and its highest value."""
    found = {}
    for slot, values in enumerate(zip(*(card.figures for card in cards), strict=True)):
        low, high = min(values), max(values)
        if low != high:
            found[slot] = ((high - low) / max(abs(low), abs(high)), cards[values.index(low)], cards[values.index(high)])
    widest = sorted(found, key=lambda slot: -found[slot][0])[:_MOST_FIGURES]
    return {slot: found[slot][1:] for slot in widest}


def _disagreement(one: Reading, other: Reading) -> tuple[bool, int]:
    return one.grade != other.grade, len(one.plausible ^ other.plausible)


def _between_disagreements(ordered: list[Ungraded], read: dict[tuple[float, ...], Stored], slot: int) -> list[Ungraded]:
    places = [place for place, card in enumerate(ordered) if card.figures in read]
    return [
        ordered[(left + right) // 2]
        for left, right in pairwise(places)
        if right - left > 1
        and not isclose(ordered[left].figures[slot], ordered[right].figures[slot], rel_tol=_CLOSE_ENOUGH)
        and read[ordered[left].figures][1].grade != read[ordered[right].figures][1].grade
    ]


def _nearest_read(
    ordered: list[Ungraded], read: dict[tuple[float, ...], Stored], slot: int
) -> dict[tuple[float, ...], int]:
    """Each card borrows the reading of the read card that is closest along the deciding figure."""
    places = [place for place, card in enumerate(ordered) if card.figures in read]
    nearest = {figures: stored[0] for figures, stored in read.items()}
    for left, right in pairwise(places):
        low, high = ordered[left].figures, ordered[right].figures
        for card in ordered[left + 1 : right]:
            nearest[card.figures] = read[low if 2 * card.figures[slot] < low[slot] + high[slot] else high][0]
    return nearest
