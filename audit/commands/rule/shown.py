"""Which cards the owner had in view when they named a condition or a card. A ruling is made on those alone."""

from collections.abc import Sequence

from audit.adjudication.lines import ReadingOf, grade_of
from audit.adjudication.new_ruling import at_issue
from audit.adjudication.novelty import is_about, new_lines, sayings, stems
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


def less_second_faults(cards: Sequence[Card], in_view: Sequence[Card], reading_of: ReadingOf) -> list[Card]:
    """A card may repeat a fault that was in view, and tell of another beside it."""
    known = {saying for card in in_view for saying in sayings(card.wording.template)}

    def tells_more(card: Card) -> bool:
        new = new_lines(card, known)
        is_repeat = card.reading is not None and card.reading.line not in new
        return bool(new) and is_repeat and grade_of(reading_of("\n".join(new.values()))) in ("act", None)

    alarms = {card.wording: card for card in cards if card.reading and "act" in card.reading.plausible}
    unseen = {wording for wording, card in alarms.items() if tells_more(card)} - {card.wording for card in in_view}
    return [card for card in cards if card.wording not in unseen]
