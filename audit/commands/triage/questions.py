"""Which conditions wait for the owner's word, and which of their cards go on the screen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from audit.adjudication.extent import worst_card
from audit.adjudication.new_ruling import at_issue
from audit.adjudication.novelty import is_about, stems
from audit.commands.rule.shown import shown_by_id
from audit.delivery.episodes import is_all_clear
from audit.model.audit import Audit
from audit.model.cards import Card, Grade, Wording
from audit.model.conditions import OWNER, Condition, Judged

_MOST_LINES = 5
_DANGER = attrgetter("danger")


@dataclass(frozen=True, slots=True)
class TriageQuestion:
    """One screen."""

    condition: Condition
    typical: Judged | None
    """None if it would say the same as the worst card, which is the condition's lead."""
    others: Sequence[Judged]
    """One card for each other line that may be a fault, most dangerous first, and the one with the worst figures."""

    @property
    def in_view(self) -> list[Card]:
        return [judged.card for judged in (self.condition.lead, self.typical, *self.others) if judged]

    def shown(self, grade: Grade | None) -> list[Card]:
        """The cards that an answer is made on, oldest first."""
        lines = {judged.card.quote for judged in (self.typical, *self.others) if judged and not is_all_clear(judged)}
        meant = set(shown_by_id(self.condition, grade))
        return at_issue([it.card for it in self.condition.cards if it.card in meant or it.card.quote in lines])

    def leaving(self) -> list[Wording]:
        """What "these are not the same" moves out. Nothing, if all of its cards have one wording."""
        lead, cards = self.condition.lead.card, self.condition.cards
        matter, everything = stems(lead.quote), {it.card.wording for it in cards}
        alike = (it.card.wording for it in cards if not is_all_clear(it) and is_about(it.card.quote, matter))
        choices = (list(dict.fromkeys((lead.wording, *alike))), [lead.wording])
        return next((wordings for wordings in choices if len(wordings) < len(everything)), [])


def waiting(audit: Audit) -> list[Condition]:
    """What is listed as needing the owner, then what is in doubt, then what only may be framed wrongly."""
    return [
        condition
        for condition in audit.conditions
        if (condition.needs_owner or condition.in_doubt or _is_unsettled(condition))
        and not (condition.needs_owner and _is_owners_alarm(condition))
        and at_issue([judged.card for judged in condition.cards])
    ]


def _is_unsettled(condition: Condition) -> bool:
    return (condition.verdict == "unsure" or _has_reopened(condition)) and not condition.marks & {"accept", "fixed"}


def _has_reopened(condition: Condition) -> bool:
    return condition.reopened and condition.lead.judge != OWNER


def _is_owners_alarm(condition: Condition) -> bool:
    return any(judged.grade == "act" and judged.judge == OWNER for judged in condition.episodes[-1].firings)


def question_on(condition: Condition, factor: float) -> TriageQuestion:
    worst, typical = condition.lead, _typical(condition.cards)
    doubts = (it for it in condition.cards if not is_all_clear(it) and it.judge != OWNER)
    by_wording = {it.card.wording.id: it for it in sorted(doubts, key=_DANGER)}
    for whole in (worst, typical):
        by_wording.pop(whole.card.wording.id, None)
    lines = {it.card.quote: it for it in by_wording.values() if it.card.quote != worst.card.quote}
    others = sorted(lines.values(), key=_DANGER, reverse=True)
    alike = {it.card: it for it in condition.cards if it.card.wording == worst.card.wording}
    peak = alike[worst_card(list(alike), factor)]
    if peak.card.figures not in (worst.card.figures, typical.card.figures):
        others.insert(0, peak)
    return TriageQuestion(condition, typical if typical.card.body != worst.card.body else None, others[:_MOST_LINES])


def _typical(cards: Sequence[Judged]) -> Judged:
    """The middle one by danger of the commonest wording, or of them all where no wording repeats."""
    [(usual, repeats)] = Counter(judged.card.wording.id for judged in cards).most_common(1)
    alike = sorted((it for it in cards if repeats == 1 or it.card.wording.id == usual), key=_DANGER)
    return alike[(len(alike) - 1) // 2]
