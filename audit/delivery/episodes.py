"""Episodes: where each run of a fault starts, and how it ends."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from audit.model.cards import Card, Wording
from audit.model.conditions import Ending, Judged
from audit.model.time import MINUTE

_FAULT = frozenset({"act", "watch"})
_BEFORE_FAILED = re.compile(r"\W*(\w[^\n]{2,80}?)\W+(?:has |have )?fail(?:ed|ure)")


@dataclass(slots=True)
class Run:
    """An episode in the making: the places of its firings among its condition's cards."""

    places: list[int] = field(default_factory=list)
    ending: Ending | None = None
    ended_at: int | None = None


def is_firing(judged: Judged) -> bool:
    return judged.grade in _FAULT or judged.card.wording.status == "firing"


def is_all_clear(judged: Judged) -> bool:
    """Only a card that cannot be a fault ends one: a doubtful reading must not close a real outage."""
    status = judged.card.wording.status
    return judged.grade is not None and not judged.plausible & _FAULT and status not in ("firing", "restart")


class Successes:
    """When each job last ran well. A job's next success ends its failure, though the two are different conditions."""

    def __init__(self, cards: Iterable[Judged]) -> None:
        self._by_job: dict[int, list[int]] = defaultdict(list)
        self._by_opening: dict[tuple[int, str], list[Card]] = defaultdict(list)
        for judged in filter(is_all_clear, cards):
            card = judged.card
            if card.wording.status == "resolved" or (card.reading and card.reading.trait == "chatter"):
                continue
            if card.source.job:
                self._by_job[card.source.id].append(card.at)
            else:
                self._by_opening[card.source.id, _first_word(card.wording.template)].append(card)

    def ending(self, fault: Card) -> list[int]:
        """The times of the successes that would end this fault, in order."""
        if fault.wording.status == "firing":
            return []  # a monitor's alert ends with its own recovery, not with another host's
        if fault.source.job:
            return sorted(self._by_job[fault.source.id])
        # With no job named, "Nightly backup failed" is still ended by "Nightly backup finished".
        what = _BEFORE_FAILED.match(fault.wording.template.lower())
        if not what:
            return []
        same_opening = re.compile(rf"\W*{re.escape(what[1])}(?![\w-])", re.IGNORECASE)
        alike = self._by_opening[fault.source.id, _first_word(what[1])]
        return sorted(card.at for card in alike if same_opening.match(card.wording.template))


def bearing_on(wording: Wording, wordings: Collection[Wording]) -> list[int]:
    """The ids of the wordings whose cards decide this one's episodes: its condition's, and its job's successes."""
    own = [it for it in wordings if it.condition == wording.condition] if wording.condition else [wording]
    jobs = {it.source.id for it in own if it.source.job and it.status != "firing"}
    openings = {(it.source.id, _first_word(it.template)) for it in own if _BEFORE_FAILED.match(it.template.lower())}
    others = (it for it in wordings if it.source.id in jobs or (it.source.id, _first_word(it.template)) in openings)
    return list({it.id for it in (*own, *others)})


def _first_word(text: str) -> str:
    found = re.search(r"\w+", text)
    return found[0].lower() if found else ""


def find_runs(
    cards: Sequence[Judged], successes: Successes, fixes: Sequence[int], as_of: int, missed: int
) -> list[Run]:
    """The episodes of one condition, whose cards come oldest first. `fixes` are the times of the owner's "fixed"."""
    places = [place for place, judged in enumerate(cards) if is_firing(judged)]
    if not places:
        return []
    ends: list[tuple[int, Ending]] = [(at, "fixed") for at in fixes if at <= as_of]
    ends += [(at, "succeeded") for at in successes.ending(cards[places[-1]].card)]
    ends.sort()

    runs: list[Run] = []
    for place, judged in enumerate(cards):
        at = judged.card.at
        if runs and not runs[-1].ending and ends:
            _end_by(runs[-1], cards, ends, at)
        running = bool(runs) and not runs[-1].ending
        if is_firing(judged):
            if not running:
                runs.append(Run())
            runs[-1].places.append(place)
        elif running and is_all_clear(judged):
            runs[-1].ending, runs[-1].ended_at = "recovered" if judged.grade == "resolved" else "succeeded", at
    if not runs[-1].ending:
        _end_by(runs[-1], cards, ends, as_of)
    return _split_at_silences(runs, cards, as_of, missed)


def _end_by(run: Run, cards: Sequence[Judged], ends: list[tuple[int, Ending]], by: int) -> None:
    last = cards[run.places[-1]].card.at
    # The owner's "fixed" may share its second with the last card; another card of the job then belongs to that run.
    following = bisect_right(ends, (last, "f"))
    following += following < len(ends) and ends[following] == (last, "succeeded")
    if following < len(ends) and ends[following][0] <= by:
        run.ended_at, run.ending = ends[following]


def _split_at_silences(runs: list[Run], cards: Sequence[Judged], as_of: int, missed: int) -> list[Run]:
    """Many jobs are silent on success, so a fault that misses its repeats has stopped, with recovery unconfirmed."""
    gaps = (cards[b].card.at - cards[a].card.at for run in runs for a, b in pairwise(run.places))
    repeats = [gap for gap in gaps if gap >= MINUTE]  # closer than that is a burst or a duplicate, not a rhythm
    if len(repeats) < 2:
        return runs
    cadence = median(repeats)
    split = []
    for run in runs:
        current, rhythm = Run([run.places[0]]), cadence
        for before, place in pairwise(run.places):
            gap = cards[place].card.at - cards[before].card.at
            if gap > (missed + 0.5) * rhythm:
                split.append(_stopped(current, cards[before].card.at + missed * rhythm))
                current, rhythm = Run([place]), cadence
            else:
                current.places.append(place)
                rhythm = max(cadence, gap)  # reminders may back off
        current.ending, current.ended_at = run.ending, run.ended_at
        last = cards[run.places[-1]].card.at
        silent = not run.ending and as_of - last > (missed + 0.5) * rhythm
        split.append(_stopped(current, last + missed * rhythm) if silent else current)
    return split


def _stopped(run: Run, at: float) -> Run:
    return Run(run.places, "stopped", int(at))
