"""The side of a card that the judge calls harmless but doubts.

Comparing would not tell: a job's long cards are all alike, healthy or not, and a feed's short ones all differ. Most
such cards are healthy, so they go with the reports unless they come amid faults. Their doubt is not lost by that.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from audit.archive import Archive
from audit.archive.forks import Kind
from audit.conditions.specimens import is_long
from audit.model.cards import Wording

_NEIGHBOURS = 5
"""So many earlier wordings of its source and room show how the job is doing. Later ones may not be pulled yet."""


def lean_healthy(archive: Archive, among: Collection[int], wordings: Collection[Wording]) -> dict[int, Wording]:
    """Put some wordings on the side of reports, and return them as they are now."""
    leaning = {}
    for wording, neighbours in _without_side(among, wordings):
        grades = {reading.grade for reading, _ in archive.specimens.readings(wording.id)}
        if grades == {"fyi"} and _is_calm(wording, neighbours):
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
