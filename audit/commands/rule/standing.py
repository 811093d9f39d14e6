"""How each ruling stands today: whether it is in force, what it covers and what it holds back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from audit.adjudication.extent import Extent, Objection, Yardstick
from audit.adjudication.regrade import as_read
from audit.adjudication.rulings import apply_rulings, routine_templates, superseded
from audit.adjudication.verdicts import condition_of
from audit.archive import Archive
from audit.model.cards import Card
from audit.model.conditions import Judged, Ruling
from audit.model.time import END_OF_TIME


@dataclass(frozen=True, slots=True)
class HeldBack:
    """A card that may be a fault, and that a ruling does not reach."""

    card: Card
    objection: Objection
    link: str | None


@dataclass(frozen=True, slots=True)
class ListedRuling:
    """A ruling and how it stands today."""

    ruling: Ruling
    conditions: Sequence[str]
    """Several after a split; none while the archive lacks its cards."""
    state: str
    """`in force`, `reopened`, `superseded` or `waiting`."""
    covered: int = 0
    """How many cards it grades, or marks if it gives no grade."""
    held_back: Sequence[HeldBack] = ()


def list_rulings(archive: Archive, rulings: Sequence[Ruling], yardstick: Yardstick) -> list[ListedRuling]:
    """The cards of each condition are loaded and weighed once, however many rulings it has."""
    placed = [(ruling, archive.rulings.conditions_of(ruling)) for ruling in rulings]
    ids = {id for _, conditions in placed for id in conditions}
    cards = defaultdict(list)
    wordings = [id for id, wording in archive.cards.wordings().items() if wording.condition in ids]
    for card in archive.cards.between(0, END_OF_TIME, wordings):
        cards[condition_of(card)].append(as_read(card, None))
    on, chats = archive.rulings.by_condition(), archive.chats.all()
    yardstick = yardstick._replace(routine=routine_templates(cards, on))
    standings = {id: _Standing(cards[id], [it for it in on[id] if it.rank], yardstick) for id in ids}

    listed = []
    for ruling, conditions in placed:
        own = [standings[id] for id in conditions]
        held_back = [
            HeldBack(card, objection, card.link_in(chats[card.chat_id]))
            for standing in own
            for card, objection in standing.held_back[ruling.id]
        ]
        covered = sum(standing.covered_by(ruling) for standing in own)
        listed.append(ListedRuling(ruling, conditions, _state(ruling, own), covered, held_back))
    return listed


class _Standing:
    """The rulings on one condition."""

    def __init__(self, cards: list[Judged], rulings: Sequence[Ruling], yardstick: Yardstick) -> None:
        self.ruled = apply_rulings(cards, rulings, yardstick)
        self.held_back: dict[int | None, list[tuple[Card, Objection]]] = defaultdict(list)
        for judged, ruling, objection in self.ruled.held_back:
            self.held_back[ruling.id].append((judged.card, objection))
        self._graded = Counter(ruling.id for ruling in self.ruled.graded.values())
        self._replaced = {it.ruling.id for it in superseded([Extent(ruling, yardstick) for ruling in rulings])}
        self._last_marks = {ruling.mark: ruling.id for ruling in rulings}

    def speaks(self, ruling: Ruling) -> bool:
        """Each accepted risk stands by itself. Of another mark, the latest counts."""
        marks = ruling.mark == "accept" or (ruling.mark and self._last_marks[ruling.mark] == ruling.id)
        return bool(marks or (ruling.grade and ruling.id not in self._replaced))

    def covered_by(self, ruling: Ruling) -> int:
        return self._graded[ruling.id] if ruling.grade else len(self.ruled.cards) - len(self.held_back[ruling.id])


def _state(ruling: Ruling, standings: Sequence[_Standing]) -> str:
    if not standings:
        return "waiting"
    if not any(standing.speaks(ruling) for standing in standings):
        return "superseded"
    return "reopened" if any(ruling.id in standing.ruled.reopened for standing in standings) else "in force"
