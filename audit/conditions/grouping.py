"""Giving each new wording its condition."""

from collections.abc import Callable, Sequence

from audit.archive import Archive
from audit.archive.conditions import ConditionStore
from audit.conditions.ids import provisional_id
from audit.progress import Progress


def group_cards(archive: Archive, embed: Callable[[Sequence[str]], object], progress: Progress) -> None:
    store = ConditionStore(archive.db)
    if waiting := store.waiting():
        wordings = archive.cards.wordings()
        for id in waiting:
            store.assign(id, provisional_id(wordings[id]), "the same wording")
        archive.commit()
