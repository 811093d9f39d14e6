"""The side of a card that the judge calls harmless but doubts, or calls `watch` but thinks may be harmless.

Comparing would not tell: a job's long cards are all alike, healthy or not, and a feed's short ones all differ. Most
such cards are healthy, so they go with the reports unless they come amid faults. Their doubt is not lost by that.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from audit.archive import Archive
from audit.archive.forks import Kind
from audit.conditions.sides import SLIGHT_DOUBT
from audit.conditions.specimens import as_prose, is_long, tokens
from audit.model.cards import Wording

_NEIGHBOURS = 5
"""So many earlier wordings of its source and room show how the job is doing. Later ones may not be pulled yet."""
_FEWEST_REPORTS = 3
_MOST_NEW = 0.5
"""A card with a larger share of new words is about something else, however freely its job writes."""


def lean_healthy(archive: Archive, among: Collection[int], wordings: Collection[Wording]) -> dict[int, Wording]:
    """Put some wordings on the side of reports, and return them as they are now."""
    leaning = {}
    for wording, neighbours in _without_side(among, wordings):
        readings = [reading for reading, _ in archive.specimens.readings(wording.id)]
        if {it.grade for it in readings} == {"fyi"}:
            leans = _is_calm(wording, neighbours)
        else:
            leans = all(it.plausible == SLIGHT_DOUBT for it in readings) and _is_more_of_the_same(wording, neighbours)
        if leans:
            archive.forks.set_kind(wording.id, Kind(wording.room, "report"))
            leaning[wording.id] = replace(wording, side="report")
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
