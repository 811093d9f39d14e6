"""Finding the card that tells of another fault than those before it, though grouping took them for one condition.

Two faults of one job can be alike enough to share a condition. To pass for a repeat, a card must be more alike still.
"""

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

from audit.adjudication.lines import ReadingOf, grade_of
from audit.adjudication.novelty import is_about, sentences, stems
from audit.delivery.episodes import Run
from audit.model.cards import Card
from audit.model.conditions import Judged

_SAME_MEANING = 0.55
"""The cosine from which a card counts as a rewording of another."""
_FEWEST_FIXED = 3
"""So many sentences that stay the same are a program's layout. Fewer may be an agent's greeting and sign-off."""
_REMEMBERED = 30


class Senses(NamedTuple):
    """What the models make of a text."""

    reading_of: ReadingOf
    meaning_of: Callable[[int], Sequence[float]]
    """A wording's unit vector. It is empty where a format says what the card is about."""


def mark_second_faults(cards: list[Judged], runs: Sequence[Run], senses: Senses) -> None:
    """An episode's first card is held against the episode before, which the owner may not know to be over."""
    earlier: list[Card] = []
    for run in runs:
        own: dict[int, Card] = {}
        for place in run.places:
            judged, card = cards[place], cards[place].card
            if judged.grade == "act" and card.wording.id not in own:
                if earlier and all(it.wording.id != card.wording.id for it in earlier):
                    cards[place] = judged._replace(adds=_other_fault(card, earlier, senses))
                own[card.wording.id] = card
                earlier = [*earlier[1 - _REMEMBERED :], card] if len(own) > 1 else [card]


def _other_fault(card: Card, earlier: Sequence[Card], senses: Senses) -> str:
    own, before = sentences(card.body), [sentences(it.body) for it in earlier]
    said = {saying: text for it in before for saying, text in it.items()}
    new = [text for saying, text in own.items() if saying not in said]
    if not new:
        return ""
    kept = len(own) - len(new)
    if kept >= max(_FEWEST_FIXED, len(new)) or any(it.keys() <= own.keys() for it in before):
        gone = [text for saying, text in said.items() if saying not in own]
        alarms = (it for it in new if grade_of(senses.reading_of(it)) == "act")
        return next((it for it in alarms if not _rewords(it, gone, senses)), "")
    meaning, others = senses.meaning_of(card.wording.id), (senses.meaning_of(it.wording.id) for it in earlier)
    is_far = all(meaning and other and sum(map(mul, meaning, other)) < _SAME_MEANING for other in others)
    return card.quote if is_far else ""


def _rewords(sentence: str, gone: Sequence[str], senses: Senses) -> bool:
    """Whether it takes the place of a sentence that told of the same thing, and as a fault."""
    return any(is_about(sentence, stems(old)) and grade_of(senses.reading_of(old)) in ("act", "watch") for old in gone)
