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
_LONGEST_TURN = 50
"""In seconds. No scheduler runs a job this often."""
_LONGEST_STALL, _TURNS_BEFORE_STALL = 2 * MINUTE, 5
"""A loop may stall now and then, as when it is rate-limited."""
_SHORTEST = 2 * MINUTE
"""What is over sooner is a queue being flushed."""
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_PART_OF = re.compile(r"\b(\d{1,9})(?: ?/ ?| [^\W\d]{2,3} )(\d{1,9})\b")


class _Loop(NamedTuple):
    condition: str
    places: Sequence[int]
    first: Card
    last: Card

    def turns_with(self, other: "_Loop") -> bool:
        same_sender = (self.first.source.sender_id, self.first.room) == (other.first.source.sender_id, other.first.room)
        return same_sender and self.first.at <= other.last.at and other.first.at <= self.last.at

    def is_settled_by(self, ruling: Ruling) -> bool:
        if ruling.covers == "twins":
            return any(seen.template == self.first.wording.template for seen in ruling.seen)
        return ruling.covers != "card"


def raise_loops(cards: Mapping[str, list[Judged]], rulings: Mapping[str, Sequence[Ruling]]) -> None:
    """A loop may turn through several conditions. The loudest of them is the alarm, so that the owner gets one."""
    loops: list[_Loop] = []
    for id, own in cards.items():
        found = list(_loops_in(id, own))
        # A word that was given before it ever looped says nothing about the loop.
        since = [it for it in rulings.get(id, ()) if found and it.grade and it.at >= found[0].first.at]
        loops += (loop for loop in found if not any(map(loop.is_settled_by, since)))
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
        ruled_alone = {it.place for it in rulings.get(loop.condition, ()) if it.grade and it.covers == "card"}
        for place in (it for it in loop.places if own[it].place not in ruled_alone):
            own[place] = regrade(own[place], "watch" if alarm else "act", HISTORY, reason)._replace(pattern="loop")


def first_turns(cards: Iterable[Judged]) -> Iterator[Judged]:
    """Of cards, oldest first, those that came before their loop could be known for one."""
    turns: dict[int, list[int]] = defaultdict(list)
    for judged in cards:
        if judged.pattern == "loop":
            at, times = judged.card.at, turns[judged.card.wording.id]
            if not _is_next_turn(times, at):
                times.clear()
            times.append(at)
            if len(times) < _FEWEST_TURNS or at - times[0] < _SHORTEST:
                yield judged


def _loops_in(condition: str, cards: Sequence[Judged]) -> Iterator[_Loop]:
    if len(cards) < _FEWEST_TURNS:
        return
    stretches: dict[int, list[list[int]]] = defaultdict(list)
    turned_at: dict[int, list[int]] = defaultdict(list)
    for place, judged in enumerate(cards):
        card = judged.card
        if judged.grade and judged.plausible != {"act"} and not card.wording.status and not card.part:
            own, times = stretches[card.wording.id], turned_at[card.wording.id]
            if not _is_next_turn(times, card.at):
                own.append([])
                times.clear()
            own[-1].append(place)
            times.append(card.at)
    long = (places for own in stretches.values() for places in own if len(places) >= _FEWEST_TURNS)
    for places in sorted(long):
        turns = [cards[place].card for place in places]
        first = turns[:_FEWEST_TURNS]
        if turns[-1].at - turns[0].at >= _SHORTEST and _is_one_thing(first) and not _is_progress(first):
            yield _Loop(condition, places, turns[0], turns[-1])


def _is_next_turn(times: Sequence[int], at: int) -> bool:
    if not times or at - times[-1] > _LONGEST_STALL:
        return False
    if at - times[-1] <= _LONGEST_TURN:
        return True
    recent = times[-_TURNS_BEFORE_STALL:]
    return len(recent) == _TURNS_BEFORE_STALL and all(b - a <= _LONGEST_TURN for a, b in pairwise(recent))


def _is_progress(cards: Sequence[Card]) -> bool:
    """A job at "batch 7 of 80" is getting somewhere. One at "attempt 7 of 80" only counts its repeats."""
    parts = [_PART_OF.findall(card.body) for card in cards if card.occurrence is None]
    for column in zip(*parts, strict=False):
        done = [int(part) for part, whole in column if int(part) <= int(whole)]
        if len(done) == len(cards) and done == sorted(done) and done[0] < done[-1]:
            return True
    return False


def _is_one_thing(cards: Sequence[Card]) -> bool:
    """A busy feed has a new order and a new amount each time. In a loop most of the numbers stay as they were."""
    bodies = [card.body if card.occurrence is None else _uncounted(card) for card in cards]
    numbers = list(map(_NUMBER.findall, bodies))
    kept = sum(sum(map(eq, one, other)) for one, other in pairwise(numbers))
    return len(set(bodies)) == 1 or 2 * kept > sum(map(len, numbers[1:]))


def _uncounted(card: Card) -> str:
    return re.sub(rf"\b{card.occurrence}\b", "", card.body, count=1)
