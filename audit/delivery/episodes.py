"""Episodes: where each run of a fault starts, and how it ends."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from audit.delivery.rhythm import Rhythm
from audit.model.cards import Card, Wording
from audit.model.conditions import Ending, Judged
from audit.model.thresholds import Thresholds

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
    cards: Sequence[Judged], successes: Successes, fixes: Sequence[int], as_of: int, limits: Thresholds
) -> list[Run]:
    """The episodes of one condition, whose cards come oldest first. `fixes` are the times of the owner's "fixed"."""
    last_firing = next(filter(is_firing, reversed(cards)), None)
    if last_firing is None:
        return []
    ends: list[tuple[int, Ending]] = [(at, "fixed") for at in fixes if at <= as_of]
    ends += [(at, "succeeded") for at in successes.ending(last_firing.card)]
    ends.sort()
    runs: list[Run] = []
    rhythm = Rhythm()

    def end(at: int, ending: Ending) -> None:
        runs[-1].ended_at, runs[-1].ending = at, ending
        rhythm.end()

    def end_by(now: int) -> None:
        # The owner's "fixed" may share its second with the last card; another card of the job then belongs to that run.
        following = bisect_left(ends, (rhythm.last_at, "fixed"))
        if following < len(ends) and ends[following] == (rhythm.last_at, "succeeded"):
            following = bisect_right(ends, ends[following])
        if following < len(ends) and ends[following][0] <= now:
            end(*ends[following])

    for place, judged in enumerate(cards):
        at = judged.card.at
        if rhythm.is_open and ends:
            end_by(at)
        if is_firing(judged):
            stopped_at = rhythm.stopped_by(at, limits, returning=True)
            if rhythm.fire(at, limits):
                if stopped_at:
                    runs[-1].ended_at, runs[-1].ending = stopped_at, "stopped"
                runs.append(Run())
            runs[-1].places.append(place)
        elif rhythm.is_open and is_all_clear(judged):
            end(at, "recovered" if judged.grade == "resolved" else "succeeded")
    if rhythm.is_open:
        end_by(as_of)
    if stopped_at := rhythm.stopped_by(as_of, limits):
        end(stopped_at, "stopped")
    return runs
