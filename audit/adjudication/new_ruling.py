"""A ruling that records what it was made on."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from audit.adjudication.describe import title_of
from audit.adjudication.extent import worst_card
from audit.archive.rulings import RulingStore
from audit.delivery.movement import ranges_of
from audit.model.cards import EMBEDDED, Card, Grade
from audit.model.conditions import Covers, Ruling, Seen


def reads_resolved(card: Card) -> bool:
    return card.reading is not None and card.reading.grade == "resolved"


def at_issue(cards: Sequence[Card], named: Collection[Card] = ()) -> list[Card]:
    """The cards that a ruling is about. Recoveries are not, unless one is named or there is nothing else."""
    wordings = {card.wording.id for card in named}
    possible = [card for card in cards if card.wording.status != "resolved"]
    return [card for card in possible if not reads_resolved(card) or card.wording.id in wordings] or possible


def ruling_on(
    store: RulingStore,
    cards: Sequence[Card],
    factor: float,
    at: int,
    by: str,
    grade: Grade | None,
    covers: Covers = "alike",
) -> Ruling:
    """`cards` are those that its giver was shown, oldest first."""
    worst = worst_card(cards, factor)
    by_wording: dict[int, list[Card]] = defaultdict(list, {worst.wording.id: []})
    for card in cards:
        by_wording[card.wording.id].append(card)
    seen = tuple(
        Seen(
            store.digest_of(id),
            alike[0].wording.template,
            tuple((slot, *span) for (_, slot), span in ranges_of(alike).items()),
            misread=grade in ("act", "watch") and any(map(reads_resolved, alike)),
            fault=_fault_line(alike),
        )
        for id, alike in by_wording.items()
    )
    judged = worst.reading.grade if worst.reading else None
    return Ruling(
        worst.chat_id,
        worst.message_ids[0],
        worst.part,
        at,
        by,
        grade,
        judged=judged,
        judged_by=worst.reading.judge if worst.reading else EMBEDDED,
        seen=seen,
        worst=tuple((slot, value) for (_, slot), (value, _) in ranges_of([worst]).items()),
        worst_at=worst.at,
        last_at=cards[-1].at,
        title=title_of(worst, judged),
        covers=covers,
    )


def _fault_line(cards: Sequence[Card]) -> int | None:
    return next((it.reading.line for it in cards if it.reading and it.reading.grade in ("act", "watch")), None)
