"""Episodes: where each run of a fault starts, and how it ends."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from audit.cards.runs import LONGEST_PAUSE
from audit.conditions.sides import FAULTS
from audit.delivery.rhythm import Rhythm
from audit.model.cards import Card, Wording
from audit.model.conditions import Ending, Judged
from audit.model.history import RoomKey
from audit.model.thresholds import Thresholds

_AT = attrgetter("at")
_BEFORE_FAILED = re.compile(r"\W*(\w[^\n]{2,80}?)\W+(?:has |have )?fail(?:ed|ure)")
_NUMBERED = re.compile(r"\b([a-z][a-z_-]*)(\d+)\b")
_RUNS_IN_A_PAUSE = 3
"""The pause between a job's runs is taken to be over this many times as long as a run."""
_Place = RoomKey | int | None
"""A room, a whole chat by its id, or anywhere."""


@dataclass(slots=True)
class Run:
    """An episode in the making: the places of its firings among its condition's cards."""

    places: list[int] = field(default_factory=list)
    ending: Ending | None = None
    ended_at: int | None = None


def is_firing(judged: Judged) -> bool:
    return judged.grade in FAULTS or judged.card.wording.status == "firing"


def is_all_clear(judged: Judged) -> bool:
    """Only a card that cannot be a fault ends one: a doubtful reading must not close a real outage."""
    status = judged.card.wording.status
    return judged.grade is not None and not judged.plausible & FAULTS and status not in ("firing", "restart")


def _is_waved_away(judged: Judged) -> bool:
    """A plain fault that someone ruled `fyi` needs no decision, but it does not show that its job ran well."""
    reading = judged.card.reading
    return judged.grade == "fyi" and reading is not None and reading.plausible <= FAULTS


class Successes:
    """When each job ran well. A job's next success ends its failure, though the two are different conditions."""

    def __init__(self, cards: Iterable[Judged]) -> None:
        self._by_job: dict[tuple[str, _Place], list[Card]] = defaultdict(list)
        self._by_opening: dict[tuple[int, str, _Place], list[Card]] = defaultdict(list)
        self._by_wording: dict[tuple[int, _Place], list[Card]] = {}
        for card in sorted((it.card for it in cards if is_all_clear(it) and not _is_waved_away(it)), key=_AT):
            wording = card.wording
            # A recovery that names its subject speaks for that alone. One that names none speaks for the job.
            if (wording.status == "resolved" and wording.subject) or (card.reading and card.reading.trait == "chatter"):
                continue
            if job := card.job:
                for place in (card.room, card.chat_id, None):
                    self._by_job[job, place].append(card)
            if not card.source.job:
                opening = _first_word(wording.template)
                for place in (card.room, card.chat_id):
                    self._by_opening[card.source.id, opening, place].append(card)

    def after(self, fault: Card) -> Card | None:
        """The success that ends this fault. A harmless word from the same run is none."""
        cards = self._candidates(fault)
        first = bisect_right(cards, fault.at, key=_AT)
        later = (cards[place] for place in range(first, len(cards)))
        ends = (it for it in later if it.at >= fault.at + LONGEST_PAUSE or it.wording.status == "resolved")
        success = next(ends, None)
        if success and first and _only_opens_a_run(cards[first - 1], fault, success):
            return next(ends, None)
        return success

    def _candidates(self, fault: Card) -> list[Card]:
        """Jobs that give no name may be alike and serve different clients, so a room's own successes go first."""
        if fault.source.job:
            return self._ending(fault.wording, None)
        in_room = self._ending(fault.wording, fault.room)
        return in_room if in_room and in_room[0].at <= fault.at else self._ending(fault.wording, fault.chat_id)

    def _ending(self, fault: Wording, place: _Place) -> list[Card]:
        if (fault.id, place) not in self._by_wording:
            self._by_wording[fault.id, place] = self._search(fault, place)
        return self._by_wording[fault.id, place]

    def _search(self, fault: Wording, place: _Place) -> list[Card]:
        if fault.status == "firing":
            return []  # a monitor's alert ends with its own recovery, not with another host's
        own = self._by_job[fault.job, place] if fault.job else []
        # With no job named, "Nightly backup failed" is still ended by "Nightly backup finished".
        if fault.source.job or not (what := _BEFORE_FAILED.match(fault.template.lower())):
            return own
        same_opening = re.compile(rf"\W*{re.escape(what[1])}(?![\w-])", re.IGNORECASE)
        alike = self._by_opening[fault.source.id, _first_word(what[1]), place]
        found = (*own, *(card for card in alike if same_opening.match(card.wording.template)))
        return sorted((card for card in found if not _names_another(card.wording.template, fault.template)), key=_AT)


def _only_opens_a_run(before: Card, fault: Card, after: Card) -> bool:
    """Like "Backup started", its words also came just before the fault, so they show nothing of how a run went."""
    is_repeat = after.wording.id == before.wording.id and after.wording.status != "resolved"
    return is_repeat and not fault.source.job and after.at - fault.at > _RUNS_IN_A_PAUSE * (fault.at - before.at)


def _names_another(success: str, fault: str) -> bool:
    """Whether one is about `db-2` and the other about `db-1`."""
    well, failed = (set(_NUMBERED.findall(template.lower())) for template in (success, fault))
    return well.isdisjoint(failed) and not dict(well).keys().isdisjoint(dict(failed))


def bearing_on(wording: Wording, wordings: Collection[Wording]) -> list[int]:
    """The ids of the wordings whose cards decide this one's episodes: its condition's, and its job's successes."""
    own = [it for it in wordings if it.condition == wording.condition] if wording.condition else [wording]
    jobs = {it.job for it in own if it.job and it.status != "firing"}
    openings = {(it.source.id, _first_word(it.template)) for it in own if _BEFORE_FAILED.match(it.template.lower())}
    others = (it for it in wordings if it.job in jobs or (it.source.id, _first_word(it.template)) in openings)
    names = {(it.source.sender_id, it.source.job) for it in own if it.source.format == "hermes" and it.source.job}
    namesakes = (it for it in wordings if (it.source.sender_id, it.source.job) in names)
    return list({it.id for it in (*own, *others, *namesakes)})


def _first_word(text: str) -> str:
    found = re.search(r"\w+", text)
    return found[0].lower() if found else ""


def find_runs(
    cards: Sequence[Judged], successes: Successes, fixes: Sequence[int], as_of: int, limits: Thresholds
) -> list[Run]:
    """One condition's episodes, from its cards, oldest first. The owner's `fixes` count even after `as_of`."""
    runs: list[Run] = []
    rhythm = Rhythm()
    foreseen: tuple[int, Ending] | None = None

    def end(at: int, ending: Ending) -> None:
        runs[-1].ended_at, runs[-1].ending = at, ending
        rhythm.end()

    for place, judged in enumerate(cards):
        card = judged.card
        if rhythm.is_open and foreseen and foreseen[0] <= card.at:
            end(*foreseen)
        if is_firing(judged):
            stopped_at = rhythm.stopped_by(card.at, limits, returning=True)
            if rhythm.fire(card.at, limits):
                if stopped_at:
                    runs[-1].ended_at, runs[-1].ending = stopped_at, "stopped"
                runs.append(Run())
            runs[-1].places.append(place)
            foreseen = _next_ending(card, successes, fixes)
        elif rhythm.is_open and is_all_clear(judged):
            end(card.at, "recovered" if judged.grade == "resolved" else "succeeded")
    if rhythm.is_open and foreseen and foreseen[0] <= as_of:
        end(*foreseen)
    elif rhythm.is_open and (late := [at for at in fixes if at >= cards[runs[-1].places[-1]].card.at]):
        end(min(late), "fixed")
    # A job that was switched off says so once, and its silence afterwards is the outage itself.
    stopped_at = rhythm.stopped_by(as_of, limits)
    if stopped_at and cards[runs[-1].places[-1]].card.wording.status != "disabled":
        end(stopped_at, "stopped")
    return runs


def _next_ending(fault: Card, successes: Successes, fixes: Sequence[int]) -> tuple[int, Ending] | None:
    """What would end a fault from outside its condition, if this were its last card."""
    endings: list[tuple[int, Ending]] = [(at, "fixed") for at in fixes if at >= fault.at]
    if success := successes.after(fault):
        endings.append((success.at, "recovered" if success.wording.status == "resolved" else "succeeded"))
    return min(endings, default=None)
