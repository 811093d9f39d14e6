"""The side of a card that the judge cannot surely call a fault or a healthy report.

Comparing would not tell: a job's long cards are all alike, healthy or not, and a feed's short ones all differ. Most
such cards are healthy, so they go with the reports unless they come amid faults or depart from a fixed text.
Their doubt is not lost by that.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from audit.archive import Archive
from audit.archive.forks import Kind
from audit.conditions.narration import narrated
from audit.conditions.sides import FAULTS, SLIGHT_DOUBT
from audit.conditions.specimens import as_prose, is_long, tokens
from audit.conditions.subjects import subject_of
from audit.model.cards import Reading, Wording

_NEIGHBOURS = 5
"""So many earlier wordings of its source and room show how the job is doing. Later ones may not be pulled yet."""
_FEWEST_REPORTS = 3
_MOST_NEW = 0.5
"""A card with a larger share of new words is about something else, however freely its job writes."""


def take_sides(archive: Archive, among: Collection[int], wordings: Collection[Wording]) -> dict[int, Wording]:
    """Give some wordings a side, and return them as they are now."""
    leaning, departing = {}, []
    for wording, neighbours in _without_side(among, wordings):
        readings = [reading for reading, _ in archive.specimens.readings(wording.id)]
        if all(map(_may_be_news, readings)) and _departs_from_fixed_text(archive, wording, neighbours):
            departing.append(wording)
        elif _leans_healthy(wording, readings, neighbours):
            leaning[wording.id] = replace(wording, side="report")
    leaning |= {it.id: replace(it, side="fault") for it in _without_subject(archive, departing, wordings)}
    for wording in leaning.values():
        archive.forks.set_kind(wording.id, Kind(wording.room, wording.side))
    return leaning


def _without_side(among: Collection[int], wordings: Collection[Wording]) -> Iterator[tuple[Wording, list[Wording]]]:
    streams = defaultdict(list)
    for wording in wordings:
        if not wording.status:
            streams[wording.source.id, wording.room].append(wording)
    for stream in streams.values():
        for place, wording in enumerate(stream):
            if wording.side is None and wording.id in among:
                yield wording, stream[max(place - _NEIGHBOURS, 0) : place]


def _may_be_news(reading: Reading) -> bool:
    return reading.grade in FAULTS or (reading.grade == "fyi" and "act" in reading.plausible)


def _departs_from_fixed_text(archive: Archive, wording: Wording, neighbours: Sequence[Wording]) -> bool:
    """A program that prints the same words while all is well adds others only when something has happened."""
    return any(
        it.side == "report"
        and _is_variant(wording, it)
        and sum(cards for _, cards in archive.specimens.readings(it.id)) > 1
        for it in neighbours
    ) and not _is_more_of_the_same(wording, neighbours)


def _is_variant(wording: Wording, usual: Wording) -> bool:
    """Whether it opens alike, is no shorter, keeps half of the usual words, and has new ones."""
    own, known = (tokens(as_prose(it.template)) for it in (wording, usual))
    if own[:1] != known[:1] or len(own) < len(known):
        return False
    return _share_new(usual, [wording]) <= _MOST_NEW and _share_new(wording, [usual]) > 0


def _without_subject(archive: Archive, among: Sequence[Wording], wordings: Collection[Wording]) -> Iterator[Wording]:
    """A doubt takes no card away from its format's subject, or from its silence token."""
    narration, store = narrated(archive, among, wordings) if among else set(), archive.specimens
    for it in among:
        if not subject_of(it, store.readings(it.id), store.debut(it.id), narrated=it.id in narration):
            yield it


def _leans_healthy(wording: Wording, readings: Sequence[Reading], neighbours: Sequence[Wording]) -> bool:
    if {it.grade for it in readings} == {"fyi"}:
        return _is_calm(wording, neighbours)
    return all(it.plausible == SLIGHT_DOUBT for it in readings) and _is_more_of_the_same(wording, neighbours)


def _is_calm(wording: Wording, neighbours: Sequence[Wording]) -> bool:
    """A short card is left to comparison wherever it could be another wording of a fault."""
    sides = Counter(it.side for it in neighbours)
    return sides["fault"] <= sides["report"] if is_long(wording) else bool(wording.source.job) and not sides["fault"]


def _is_more_of_the_same(wording: Wording, neighbours: Sequence[Wording]) -> bool:
    """A feed names something new each time, and a judge wavers at names. In a fixed text, one new word is the news.

    In a long card, a whole line of bad news would be too few words to show.
    """
    reports = [it for it in neighbours if it.side == "report"]
    if is_long(wording) or len(reports) < _FEWEST_REPORTS or any(it.side == "fault" for it in neighbours):
        return False
    return _share_new(wording, reports) <= min(max(_share_new(it, reports) for it in reports), _MOST_NEW)


def _share_new(wording: Wording, others: Sequence[Wording]) -> float:
    own, *known = (set(tokens(as_prose(it.template))) for it in (wording, *(it for it in others if it is not wording)))
    return len(own.difference(*known)) / (len(own) or 1)
