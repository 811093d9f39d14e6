"""Conditions as an LLM or an agent grouped them. What the owner has merged, split or ruled on stays as it is."""

from collections import Counter
from collections.abc import Iterable

from audit.archive import Archive
from audit.conditions import reasons
from audit.conditions.corrections import assign
from audit.conditions.ids import unused_id
from audit.model.cards import Wording
from audit.model.conditions import OWNER


class GivenGrouping:
    def __init__(self, archive: Archive, by: str) -> None:
        self._store = archive.conditions
        self._why = f"grouped by {by}"
        wordings = archive.cards.wordings().values()
        self._placed = {it.id: it.condition for it in wordings if it.why == self._why}
        self._owners = {it.condition for it in wordings if reasons.is_owners(it.why)}
        self._owners |= {split.parent for split in self._store.splits()}
        for condition, rulings in archive.rulings.by_condition().items():
            if any(ruling.by == OWNER for ruling in rulings):
                self._owners.add(condition)

    def place(self, wordings: Iterable[Wording], into: str | None) -> None:
        """Put wordings together, in a condition or a new one. One that this reader has placed before stays there."""
        free = [it for it in dict.fromkeys(wordings) if it.subject is None]  # a format's own subject is a fact
        into = into or next(filter(None, (self._placed.get(it.id) for it in free)), None)
        self.move([it for it in free if it.id not in self._placed], into)

    def move(self, wordings: Iterable[Wording], into: str | None) -> None:
        free = [it for it in dict.fromkeys(wordings) if it.subject is None]
        if not free:
            return
        into = into or self._inherited(free) or unused_id(self._store, free[0])
        for wording in free:
            former = wording.condition
            if former and {former, into} & self._owners:
                continue
            self._placed[wording.id] = placed = assign(self._store, wording, into, self._why)
            if former and not self._store.wording_ids(former):
                self._store.retire(former, placed)

    def _inherited(self, wordings: list[Wording]) -> str | None:
        """The id that most of them had, which the owner may know, unless another group has taken it."""
        taken = {None, *self._placed.values()}
        former = Counter(it.condition for it in wordings if it.condition not in taken)
        return max(former, key=former.__getitem__, default=None)
