"""A tight loop of harmless-looking cards, such as one order placed and cancelled a hundred times, is a stuck job."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import eq
from typing import NamedTuple

from audit.adjudication.regrade import regrade
from audit.model.cards import LOUDNESS, Card
from audit.model.conditions import HISTORY, Judged, Ruling
from audit.model.time import MINUTE
from audit.text.phrases import clip, span

_FEWEST_TURNS = 30
_LONGEST_TURN = 30
"""In seconds. No scheduler runs a job this often."""
_SHORTEST = 2 * MINUTE
"""What is over sooner is a queue being flushed."""
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")


class _Loop(NamedTuple):
    condition: str
    places: Sequence[int]
    first: Card
    last: Card

    def turns_with(self, other: "_Loop") -> bool:
        same_sender = (self.first.source.sender_id, self.first.room) == (other.first.source.sender_id, other.first.room)
        return same_sender and self.first.at <= other.last.at and other.first.at <= self.last.at


def raise_loops(cards: Mapping[str, list[Judged]], rulings: Mapping[str, Sequence[Ruling]]) -> None:
    """A loop may turn through several conditions. The loudest of them is the alarm, so that the owner gets one."""
    loops = []
    for id, own in cards.items():
        found = list(_loops_in(id, own))
        # A word that was given before it ever looped says nothing about the loop.
        if found and not any(it.grade and it.at >= found[0].first.at for it in rulings.get(id, ())):
            loops += found
    alarms: list[_Loop] = []
    for loop in sorted(loops, key=lambda it: (-LOUDNESS[it.first.claimed], it.first.at)):
        alarm = next(filter(loop.turns_with, alarms), None)
        reason = f"It came {len(loop.places):,} times in {span(loop.last.at - loop.first.at)}"
        if alarm:
            reason += f", in one loop with “{clip(alarm.first.quote, 60)}”."
        else:
            reason += " about the same thing, so the job is stuck in a loop."
            alarms.append(loop)
        own = cards[loop.condition]
        for place in loop.places:
            own[place] = regrade(own[place], "watch" if alarm else "act", HISTORY, reason)._replace(pattern="loop")


def first_turns(cards: Iterable[Judged]) -> Iterator[Judged]:
    """Of cards, oldest first, those that came before their loop could be known for one."""
    turns: dict[int, list[int]] = defaultdict(list)
    for judged in cards:
        if judged.pattern == "loop":
            at, times = judged.card.at, turns[judged.card.wording.id]
            if times and at - times[-1] > _LONGEST_TURN:
                times.clear()
            times.append(at)
            if len(times) < _FEWEST_TURNS or at - times[0] < _SHORTEST:
                yield judged


def _loops_in(condition: str, cards: Sequence[Judged]) -> Iterator[_Loop]:
    if len(cards) < _FEWEST_TURNS:
        return
    stretches: dict[int, list[list[int]]] = defaultdict(list)
    for place, judged in enumerate(cards):
        card = judged.card
        if judged.grade == "fyi" and not card.wording.status and not card.part:
            own = stretches[card.wording.id]
            if not own or card.at - cards[own[-1][-1]].card.at > _LONGEST_TURN:
                own.append([])
            own[-1].append(place)
    long = (places for own in stretches.values() for places in own if len(places) >= _FEWEST_TURNS)
    for places in sorted(long):
        turns = [cards[place].card for place in places]
        if turns[-1].at - turns[0].at >= _SHORTEST and _is_one_thing(turns[:_FEWEST_TURNS]):
            yield _Loop(condition, places, turns[0], turns[-1])


def _is_one_thing(cards: Sequence[Card]) -> bool:
    """A busy feed has a new order and a new amount each time. In a loop most of the numbers stay as they were."""
    numbers = [_NUMBER.findall(card.body) for card in cards]
    kept = sum(sum(map(eq, one, other)) for one, other in pairwise(numbers))
    return all(card.body == cards[0].body for card in cards) or 2 * kept > sum(map(len, numbers[1:]))
