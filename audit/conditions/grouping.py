"""Giving each new wording its condition. That is revised only if its cards are read otherwise, or join a job's."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from audit.archive import Archive
from audit.archive.conditions import ConditionStore
from audit.conditions import reasons
from audit.conditions.corrections import assign
from audit.conditions.forks import fork_wordings
from audit.conditions.ids import id_for
from audit.conditions.jobs import find_jobs
from audit.conditions.leaning import take_sides
from audit.conditions.narration import narrated
from audit.conditions.portable import apply_pins
from audit.conditions.specimens import Specimen, specimen_of
from audit.conditions.subjects import Subject, subject_of
from audit.judge import LIKENESS, version
from audit.model.cards import Wording
from audit.progress import Progress

if TYPE_CHECKING:
    from audit.conditions.likeness import Scores

Embed = Callable[[Sequence[str]], "Scores"]

_BATCH = 200


def group_cards(archive: Archive, embed: Embed, progress: Progress) -> None:
    """Group the wordings whose cards are newly read, oldest first, committing batch by batch.

    `embed` gives unit vectors. It is called only for wordings that have to be compared with others.
    """
    store = archive.conditions
    sources = fork_wordings(archive)
    waiting = store.waiting()
    if not (sources or waiting):
        return
    ruled = store.ruled_faults()
    wordings = archive.cards.wordings()
    if waiting:
        wordings |= take_sides(archive, set(waiting) - ruled, wordings.values())
        to_compare = _file(archive, [wordings[id] for id in waiting], wordings.values(), ruled)
        archive.commit()
        _compare(archive, to_compare, wordings, embed, progress)
        apply_pins(archive)
        wordings = archive.cards.wordings()

    new = set(waiting)
    senders = {it.source.sender_id for it in wordings.values() if it.source.id in sources or it.id in new}
    fixed = {it.condition or "" for it in wordings.values() if it.id in ruled or reasons.is_given(it.why)}
    fixed |= {split.parent for split in store.splits()}
    for sender in senders:
        find_jobs(store, [it for it in wordings.values() if it.source.sender_id == sender], fixed, new)
    archive.forks.all_seen()
    archive.commit()


def _file(
    archive: Archive, waiting: Sequence[Wording], wordings: Collection[Wording], ruled: Collection[int]
) -> dict[int, list[Specimen]]:
    """Place the wordings that need no comparing, and return the others by source."""
    store = archive.conditions
    narration = narrated(archive, waiting, wordings)
    to_compare = defaultdict(list)
    held = {it.id for it in waiting if it.condition and (it.id in ruled or reasons.is_given(it.why))}
    for wording in sorted(waiting, key=lambda it: it.id not in held):
        readings, debut = archive.specimens.readings(wording.id), archive.specimens.debut(wording.id)
        subject = subject_of(wording, readings, debut, narrated=wording.id in narration)
        if wording.condition and wording.id in held:
            assign(store, wording, wording.condition, wording.why)
            if subject and wording.why.startswith((reasons.MERGED, reasons.KEPT)):
                store.add_subject(wording.source.id, subject.key, wording.condition)
        elif subject:
            archive.specimens.discard(wording.id)
            _file_under(store, wording, subject, debut.at)
        else:
            to_compare[wording.source.id].append(specimen_of(wording, readings, debut))
    return to_compare


def _file_under(store: ConditionStore, wording: Wording, subject: Subject, at: int) -> None:
    source_id = wording.source.id
    followed = None if subject.key else store.last_with_status(source_id, wording.status, at)
    condition = followed or store.of_subject(source_id, subject.key)
    if condition is None:
        condition = id_for(store, wording)
        store.add_subject(source_id, subject.key, condition)
    assign(store, wording, condition, subject.why)


def _compare(
    archive: Archive,
    by_source: Mapping[int, Sequence[Specimen]],
    wordings: Mapping[int, Wording],
    embed: Embed,
    progress: Progress,
) -> None:
    if not by_source:
        return
    from audit.conditions.memory import Grouped  # loads numpy

    if archive.state.get("likeness") != version(LIKENESS):
        archive.specimens.clear_vectors()  # those of other weights cannot be compared with new ones
        archive.state.put("likeness", version(LIKENESS))
    done, total = 0, sum(map(len, by_source.values()))
    for source_id, specimens in by_source.items():
        memory = Grouped(archive, source_id, wordings, embed)
        for start in range(0, len(specimens), _BATCH):
            memory.place(batch := specimens[start : start + _BATCH])
            archive.commit()
            done += len(batch)
            progress.step("Grouping cards", done, total)
