"""Running the step over cards that are already there."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from audit.delivery.decisions import Arrival, Decision, Level, Sighting, Tick
from audit.delivery.episodes import Run, Successes, is_all_clear, is_firing
from audit.delivery.state import Revisions, State
from audit.delivery.step import Rules, step
from audit.model.cards import Card
from audit.model.conditions import Judged
from audit.model.thresholds import Thresholds
from audit.model.time import END_OF_TIME


def level_of(judged: Judged) -> Level:
    if judged.grade == "act":
        return Level.ACT
    if judged.grade is None or "act" in judged.plausible:
        return Level.MAYBE_ACT
    return Level.ALL_CLEAR if is_all_clear(judged) else Level.WATCH


def mark_deserved(cards: list[Judged], runs: Sequence[Run], limits: Thresholds) -> None:
    """An `act` card earned its interruption if the ladder would have let it speak."""
    rules = Rules.ladder(limits)
    for run in runs:
        state = State()
        for place in run.places:
            judged, card = cards[place], cards[place].card
            if judged.grade != "act":
                continue
            seen = Sighting("", card, Level.ACT, 0, added_at=card.at if judged.adds else 0)
            if step(state, seen, card.at, rules).delivered_at:
                cards[place] = judged._replace(deserved=True)


def follow(
    cards: Sequence[Judged], condition_of: Callable[[Card], str], fixes: Mapping[str, Sequence[int]]
) -> list[Arrival]:
    """Cards, oldest first, as arrivals: each with the faults that it ends. `fixes` holds the times of "fixed"."""
    successes = Successes(cards)
    last_fault: dict[str, int] = {}
    # By open fault, the success that will end it. That has no effect until the walk reaches the card.
    awaited: dict[str, Card | None] = {}
    cured_by: dict[int, list[str]] = defaultdict(list)
    arrivals = []
    for place, judged in enumerate(cards):
        card, condition, level = judged.card, condition_of(judged.card), level_of(judged)
        if level == Level.ALL_CLEAR:
            cured = (it for it in cured_by.pop(id(card), ()) if awaited.get(it) is card)
            ends = tuple(it for it in dict.fromkeys((condition, *cured)) if it in awaited)
            for it in ends:
                del awaited[it]
            arrivals.append(Arrival(judged, condition, level, place, ends))
            continue
        fixed = fixes.get(condition, ())
        after_fix = bisect_left(fixed, last_fault.get(condition, card.at)) < bisect_left(fixed, card.at)
        last_fault[condition] = card.at
        arrivals.append(Arrival(judged, condition, level, place, after_fix=after_fix))
        if is_firing(judged) or condition not in awaited:
            awaited[condition] = successes.after(card)
            cured_by[id(awaited[condition])].append(condition)
    return arrivals


def decide(arrivals: Sequence[Arrival], rules: Rules) -> list[Decision]:
    """One decision for each arrival. A card that is still held at the end goes out when its wait is over."""
    state = State()
    revised: Revisions = {}
    decisions = [step(state, arrival, arrival.judged.card.at, rules, revised) for arrival in arrivals]
    step(state, Tick(), END_OF_TIME, rules, revised)
    return [revised.get(arrival.ticket, first) for arrival, first in zip(arrivals, decisions, strict=True)]
