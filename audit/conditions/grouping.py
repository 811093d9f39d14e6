"""Giving each new wording its condition. An assignment is stored and never revised, except by the owner."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from audit.archive import Archive
from audit.archive.conditions import ConditionStore
from audit.cards.formats import silence
from audit.conditions import reasons
from audit.conditions.corrections import assign
from audit.conditions.ids import unused_id
from audit.conditions.specimens import Specimen, specimen_of
from audit.judge import LIKENESS, version
from audit.model.cards import Reading, Wording
from audit.progress import Progress

if TYPE_CHECKING:
    from audit.conditions.likeness import Scores

    pass

_BATCH = 200
_SILENCE = "‹silence›"


def group_cards(archive: Archive, embed: "Callable[[Sequence[str]], Scores]", progress: Progress) -> None:
    """Group the wordings that have a graded card and no condition, oldest first, committing batch by batch.

    `embed` gives unit vectors. It is called only for wordings that have to be compared with others.
    """
    store = archive.conditions
    waiting = store.waiting()
    if not waiting:
        return
    if archive.state.get("likeness") != version(LIKENESS):
        store.clear_vectors()  # those of other weights cannot be compared with new ones
        archive.state.put("likeness", version(LIKENESS))
    wordings = archive.cards.wordings()
    to_compare: dict[int, list[Specimen]] = defaultdict(list)
    for wording in map(wordings.__getitem__, waiting):
        if wording.subject is not None:
            _file_under(store, wording, wording.subject, reasons.named_subject(wording))
        elif _leaks_silence(wording, readings := store.readings(wording.id)):
            _file_under(store, wording, _SILENCE, reasons.SILENCE)
        else:
            to_compare[wording.source.id].append(specimen_of(wording, readings, store.is_loud(wording.id)))
    archive.commit()

    done, total = 0, sum(map(len, to_compare.values()))
    for source_id, specimens in to_compare.items():
        from audit.conditions.memory import Grouped  # loads numpy

        memory = Grouped(store, source_id, wordings, embed)
        for start in range(0, len(specimens), _BATCH):
            memory.place(batch := specimens[start : start + _BATCH])
            archive.commit()
            done += len(batch)
            progress.step("Grouping cards", done, total)


def _file_under(store: ConditionStore, wording: Wording, subject: str, why: str) -> None:
    condition = store.of_subject(wording.source.id, subject)
    if condition is None:
        condition = unused_id(store, wording)
        store.add_subject(wording.source.id, subject, condition)
    assign(store, wording, condition, why)


def _leaks_silence(wording: Wording, readings: Sequence[tuple[Reading, int]]) -> bool:
    """Whether most of its cards do, by a known token or by the judge's word. A plain fault never does."""
    token = silence.holds_token(wording.template)
    leaks = sum(
        cards
        for reading, cards in readings
        if (token and not reading.plausible <= {"act", "watch"})
        or (reading.trait == "silence" and reading.grade != "act")
    )
    return wording.status is None and 2 * leaks > sum(cards for _, cards in readings)
