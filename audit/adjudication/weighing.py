"""Weighing a local model's doubtful reading against the cards that came before it.

Only earlier cards count, and only by their own readings. So a live gate and a later report agree, and no ruling
reaches a card this way.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import exp, log

from audit.adjudication.extent import carried_over
from audit.adjudication.novelty import likeness, words
from audit.adjudication.regrade import reweigh
from audit.cards.wording import state_slots, word
from audit.conditions.sides import SLIGHT_DOUBT
from audit.delivery.episodes import is_all_clear
from audit.delivery.movement import Ranges, is_worse, ranges_of
from audit.model.cards import READERS, Card
from audit.model.conditions import Judged
from audit.text.phrases import count

ACT_FROM = 0.4
"""The chance of `act` from which history makes it the grade. It is below a half, as missing one is the worst error."""
_LOWERED_BELOW, _CLEARED_BELOW = 0.3, 0.1
_PULL = 0.6
"""How far any number of other cards can draw a reading towards theirs. One model read them all, with one bias."""
_HEALTHY = frozenset({"fyi"})
_REMEMBERED = 30
_FEWEST_REPORTS = 2
_ALIKE = 0.15
"""Agents word each run anew, so cards are alike if they have this share of their words in common."""
_MOST_NEW = 1 / 3
"""The share of a deciding line's words that may be new before the line is."""


def weigh(cards: Sequence[Judged], factor: float) -> list[Judged]:
    """The same cards, oldest first."""
    in_room: dict[object, deque[Judged]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
    unresolved: dict[object, deque[Judged]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
    weighed = list(cards)
    for place, judged in enumerate(cards):
        if judged.judge not in READERS:
            continue
        wording = judged.card.wording
        neighbours, faults = in_room[wording.source.id, judged.card.room], unresolved[wording.condition or wording.id]
        if is_all_clear(judged):
            faults.clear()
        elif wording.status == "failed":
            weighed[place] = _as_a_failure(judged)
        elif not wording.status:
            weighed[place] = _among_faults(judged, faults) or _among_reports(judged, neighbours, factor) or judged
            faults.append(judged)
        neighbours.append(judged)
    return weighed


def _as_a_failure(judged: Judged) -> Judged:
    """Some senders write "failed" on runs that worked, so the word only tips a reading that is in doubt."""
    if judged.grade in ("act", "watch"):
        return judged
    reason = "The judge is unsure of it, and it says that something failed."
    return reweigh(judged, "watch", judged.plausible, judged.danger, reason)


def _among_faults(judged: Judged, earlier: Iterable[Judged]) -> Judged | None:
    """An agent words one outage anew on each run, now and then too calmly. But a figure may really have fallen."""
    if judged.grade == "act":
        return None
    # The judge makes the same of the same words, so a repeat is no further evidence.
    others = {it.card.wording.id: it for it in earlier if it.card.wording.id != judged.card.wording.id}.values()
    alarms = sum(it.grade == "act" for it in others)
    if not alarms or (danger := _pooled(judged, others)) < ACT_FROM or state_slots(word(judged.card.quote).template):
        return None
    reason = f"Alone it reads as less, but {count(alarms, 'earlier card')} about the same thing read as broken."
    return reweigh(judged, "act", judged.plausible, danger, reason)


def _among_reports(judged: Judged, earlier: Iterable[Judged], factor: float) -> Judged | None:
    """A doubtful card that says what healthy reports said is one more of them. With anything new, a doubt stays."""
    card = judged.card
    is_slight = judged.grade == "watch" and judged.plausible == SLIGHT_DOUBT and card.wording.side == "report"
    if not (is_slight or {"act", "fyi"} <= judged.plausible):
        return None
    alike = [it for it in earlier if likeness(card.wording.template, it.card.wording.template) >= _ALIKE]
    healthy = [it.card for it in alike if it.plausible == _HEALTHY]
    if len(healthy) < _FEWEST_REPORTS or _stands_out(card, healthy, factor):
        return None
    reason = f"Alone it is doubtful, but it says what {count(len(healthy), 'healthy report')} before it said."
    if is_slight:  # grouping has found its words to be no news
        return reweigh(judged, "fyi", SLIGHT_DOUBT, judged.danger, reason)
    if (danger := _pooled(judged, alike)) >= min(judged.danger, _LOWERED_BELOW):
        return None
    new, deciding = _new_words(card, healthy), words(card.quote)
    if "0" in new or len(new & deciding) > _MOST_NEW * len(deciding) or (new and judged.grade != "act"):
        return None
    is_usual = all(low <= card.figures[slot] <= high for (_, slot), (low, high) in _usual(card, healthy).items())
    cleared = danger < _CLEARED_BELOW and not new and is_usual
    if not cleared and judged.grade != "act":
        return None
    return reweigh(judged, "fyi", () if cleared else judged.plausible, danger, reason)


def _stands_out(card: Card, healthy: Sequence[Card], factor: float) -> bool:
    """By its figures. "Sent 3 of 400" has no new word, and no figure that rose."""
    usual = _usual(card, healthy)
    has_fallen = any(0 <= card.figures[slot] * factor < low for (_, slot), (low, _) in usual.items())
    return has_fallen or is_worse(card, usual, factor)


def _usual(card: Card, healthy: Sequence[Card]) -> Ranges:
    return carried_over(ranges_of(healthy), card.wording.template)


def _new_words(card: Card, others: Iterable[Card]) -> frozenset[str]:
    return words(card.wording.template).difference(*map(words, {it.wording.template for it in others}))


def _pooled(judged: Judged, others: Collection[Judged]) -> float:
    own, theirs = _logit(judged.danger), [_logit(it.card.reading.danger) for it in others if it.card.reading]
    moved = own + _PULL * (sum(theirs) - own * len(theirs)) / (len(theirs) + 1)
    return 1 / (1 + exp(-moved))


@lru_cache(maxsize=4096)
def _logit(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return log(chance / (1 - chance))
