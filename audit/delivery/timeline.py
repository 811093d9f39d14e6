"""Running the step over cards that are already there."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from audit.delivery.decisions import Arrival, Decision, Level, Sighting, Tick
from audit.delivery.episodes import Run, Successes, is_all_clear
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
            if judged.grade == "act" and step(state, Sighting("", card, Level.ACT, 0), card.at, rules).delivered_at:
                cards[place] = judged._replace(deserved=True)


def follow(
    cards: Sequence[Judged], condition_of: Callable[[Card], str], fixes: Mapping[str, Sequence[int]]
) -> list[Arrival]:
    """Cards, oldest first, as arrivals: each with the faults that it ends. `fixes` holds the times of "fixed"."""
    successes = Successes(cards)
    success_times: dict[str, list[int]] = {}
    ended_by_success: dict[tuple[int, int], list[str]] = defaultdict(list)
    last_fault: dict[str, int] = {}
    arrivals = []
    for place, judged in enumerate(cards):
        card, condition, level = judged.card, condition_of(judged.card), level_of(judged)
        if level == Level.ALL_CLEAR:
            candidates = (condition, *ended_by_success.pop((card.source.id, card.at), ()))
            ends = tuple(id for id in candidates if last_fault.pop(id, None) is not None)
            arrivals.append(Arrival(judged, condition, level, place, ends))
            continue

        if condition not in success_times:
            success_times[condition] = successes.ending(card)
        fixed, times = fixes.get(condition, ()), success_times[condition]
        after_fix = bisect_left(fixed, last_fault.get(condition, card.at)) < bisect_left(fixed, card.at)
        last_fault[condition] = card.at
        arrivals.append(Arrival(judged, condition, level, place, after_fix=after_fix))
        # This is filed under the job's next success, and has no effect until the walk reaches that card.
        if (following := bisect_right(times, card.at)) < len(times):
            ended_by_success[card.source.id, times[following]].append(condition)
    return arrivals


def decide(arrivals: Sequence[Arrival], rules: Rules) -> list[Decision]:
    """One decision for each arrival. A card that is still held at the end goes out when its wait is over."""
    state = State()
    revised: Revisions = {}
    decisions = [step(state, arrival, arrival.judged.card.at, rules, revised) for arrival in arrivals]
    step(state, Tick(), END_OF_TIME, rules, revised)
    return [revised.get(arrival.ticket, first) for arrival, first in zip(arrivals, decisions, strict=True)]
