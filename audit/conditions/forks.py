"""Parting the cards of one template that cannot be one thing: a disk at 40% and at 99%, or "Done." in two rooms."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from audit.archive import Archive
from audit.archive.forks import Family, Kind, Lot
from audit.conditions.narration import excused
from audit.conditions.sides import FAULTS, side_of
from audit.model.cards import CardKey, Grade, Reading, Side
from audit.model.history import RoomKey


def fork_wordings(
    archive: Archive, grades: Mapping[CardKey, Grade] | None = None, among: Collection[int] | None = None
) -> set[int]:
    """Give each newly read card a wording of its own kind, and return the ids of those cards' sources.

    `grades` are a better judge's. They are stored, and outrank those cards' readings here from now on. `among`
    limits it to the cards of some wordings.
    """
    archive.forks.give_grades(grades or {})
    families = archive.forks.newly_read(among)
    sources = {family.source_id for family in families}
    if not sources:
        return sources
    if narration := excused(archive, sources):
        archive.forks.look_again(narration)
        families = archive.forks.newly_read(among)
    split_off = archive.conditions.rooms_split_off()
    for family in families:
        _sort(archive, family, narration, split_off.get(family.source_id, ()))
    return sources


def _sort(
    archive: Archive, family: Family, narration: Mapping[int, list[CardKey]], split_off: Collection[RoomKey]
) -> None:
    present = archive.forks.kinds(family)
    harmless = (card for id in present for card in narration.get(id, ()))
    wanted = _by_kind(family, archive.forks.lots(family, harmless), split_off)
    homes = {kind: id for id, kind in reversed(present.items()) if kind in wanted}
    spare = [id for id in present if id not in homes.values()]
    if any(kind.side == "fault" for kind in wanted):
        # Under new weights the newest card is read first. Its healthy twins still need their wording.
        spare = [id for id in spare if present[id].side != "report" or not archive.forks.has_unread(id)]
    # Faults choose first: rulings and reminders mostly hang on the id that they keep.
    for kind in sorted(wanted, key=lambda kind: kind.side != "fault"):
        if kind in homes:
            continue
        lots = wanted[kind]
        fitting = [*(lot.wording_id for lot in lots), *(id for id in spare if present[id].room == kind.room)]
        if reused := next((id for id in fitting if id in spare), None):
            spare.remove(reused)
            homes[kind] = reused
            archive.forks.set_kind(reused, Kind(kind.room, kind.side or _side_kept(present[reused].side, lots)))
        else:
            homes[kind] = archive.forks.fork(family, lots[0], kind)
    left = {}
    for kind, lots in wanted.items():
        for lot in lots:
            if lot.wording_id != homes[kind]:
                archive.forks.move(lot, homes[kind])
                left[lot.wording_id] = homes[kind]
    for id in left.keys() & spare:
        archive.conditions.follow(id, left[id])


def _by_kind(family: Family, lots: list[Lot], split_off: Collection[RoomKey]) -> dict[Kind, list[Lot]]:
    by_room = defaultdict(list)
    for lot in lots:
        by_room[lot.room if family.anonymous or lot.room in split_off else None].append(lot)
    by_kind = defaultdict(list)
    for room, here in by_room.items():
        readings = list(map(_best_reading, here))
        sides = [side_of(reading, family.status) for reading in readings]
        sure = {side for side in sides if side}
        for lot, reading, side in zip(here, readings, sides, strict=True):
            by_kind[Kind(room, side or _side_in_doubt(reading.grade, sure))].append(lot)
    return by_kind


def _best_reading(lot: Lot) -> Reading:
    return Reading(lot.given, 1.0, frozenset({lot.given})) if lot.given else lot.reading


def _side_kept(side: Side | None, lots: list[Lot]) -> Side | None:
    """Doubt is no reason to move a wording that has found its side, but what reads as `act` is no report."""
    return "fault" if side == "report" and any(lot.reading.grade == "act" for lot in lots) else side


def _side_in_doubt(grade: Grade, sure: set[Side]) -> Side | None:
    """A doubtful card stays with the sure ones of its template, so that a wavering judge does not part them."""
    own: Side = "fault" if grade in FAULTS else "report"
    return own if own in sure or (sure and grade == "act") else next(iter(sure), None)
