"""Which cards the owner had in view when they named a condition or a card. A ruling is made on those alone."""

from collections.abc import Sequence

from audit.adjudication.new_ruling import at_issue
from audit.adjudication.novelty import is_about, stems
from audit.delivery.episodes import is_all_clear
from audit.model.cards import Card, Grade
from audit.model.conditions import Condition


def shown_by_link(cards: Sequence[Card], linked: Sequence[Card]) -> list[Card]:
    """The linked card itself. A link to a recovery means the alarm that it ended."""
    if named := [card for card in cards if card in linked]:
        return named
    return [card for card in cards if card.at <= linked[-1].at][-1:] or list(cards[:1])


def shown_by_id(condition: Condition, grade: Grade | None) -> list[Card]:
    """A report shows the card that leads, and counts the rest. Another alarm among those was not shown."""
    lead, matter = condition.lead, stems(condition.lead.card.quote)
    if grade == "act":
        # Otherwise the job's next healthy report would not end the fault.
        meant = [it for it in condition.cards if is_all_clear(lead) or not is_all_clear(it)]
    else:
        meant = [
            it
            for it in condition.cards
            if it.grade != "act" or it.card.wording == lead.card.wording or is_about(it.card.quote, matter)
        ]
    return at_issue([judged.card for judged in meant])
