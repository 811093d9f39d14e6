"""How well each trigger picks out real alarms. How often it fires says nothing about that."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from audit.adjudication.verdicts import condition_of
from audit.commands.triggers.keywords import Runaway, Trigger, fleet_triggers, searchable
from audit.home.config import Markers
from audit.model.audit import Audit
from audit.model.conditions import Judged

FEWEST_MATCHES = 5
LEAST_PRECISION = 0.5
_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class Score:
    """What some matched cards were worth, against the grades."""

    matches: int
    act: int
    watch: int
    unsure: int
    """Matches for which the judge can neither confirm nor rule out `act`. They count by their best grade."""
    ungraded: int
    missed_cards: int
    missed_episodes: int
    """The `act` episodes in which no `act` card matched."""
    false_alarms: tuple[Judged, ...]
    misses: tuple[Judged, ...]
    """Samples, like `false_alarms`: one card each from the largest conditions."""

    @property
    def precision(self) -> float | None:
        graded = self.matches - self.ungraded
        return self.act / graded if graded else None

    @property
    def flag(self) -> Literal["never-fires", "too-broad"] | None:
        if not self.matches:
            return "never-fires"
        graded = self.matches - self.ungraded
        return "too-broad" if graded >= FEWEST_MATCHES and self.act < LEAST_PRECISION * graded else None


@dataclass(frozen=True, slots=True)
class Tested:
    trigger: Trigger
    score: Score | None
    stopped: str | None = None
    """Why a runaway pattern has no score."""


@dataclass(frozen=True, slots=True)
class TriggerTest:
    audit: Audit
    supplied: Sequence[Tested]
    fleet: Sequence[Tested]
    """The most frequent first."""
    together: Score
    """Of the supplied triggers as one list, or else of the fleet's."""
    act_cards: int
    act_episodes: int

    @property
    def stopped(self) -> list[Tested]:
        return [tested for tested in self.supplied if tested.stopped]


def try_triggers(audit: Audit, supplied: Sequence[Trigger], markers: Markers) -> TriggerTest:
    scorer = _Scorer(audit)
    own, own_places = scorer.test(supplied)
    fleet, fleet_places = scorer.test(fleet_triggers(audit.cards, markers, supplied))
    fleet.sort(key=lambda tested: -tested.score.matches if tested.score else 0)
    together = scorer.score(own_places if supplied else fleet_places)
    return TriggerTest(audit, own, fleet, together, len(scorer.acts), len(scorer.episodes))


class _Scorer:
    """Cards are named by their place in the audit."""

    def __init__(self, audit: Audit) -> None:
        self._cards = audit.cards
        self._texts = [searchable(judged.card.text) for judged in audit.cards]
        self.acts = {place for place, judged in enumerate(audit.cards) if judged.grade == "act"}
        place_of = {audit.cards[place].card: place for place in self.acts}
        episodes = (episode for condition in audit.conditions for episode in condition.episodes)
        in_window = ([place_of[it.card] for it in episode.firings if it.card in place_of] for episode in episodes)
        self.episodes = list(filter(None, in_window))

    def test(self, triggers: Iterable[Trigger]) -> tuple[list[Tested], set[int]]:
        """Each trigger's result, and the cards that any of them matched."""
        tested, matched = [], set()
        for trigger in triggers:
            try:
                places = set(trigger.search(self._texts))
            except Runaway as why:
                tested.append(Tested(trigger, None, str(why)))
            else:
                tested.append(Tested(trigger, self.score(places)))
                matched |= places
        return tested, matched

    def score(self, places: set[int]) -> Score:
        cards = [self._cards[place] for place in sorted(places)]
        grades = Counter(judged.grade for judged in cards)
        missed = [episode for episode in self.episodes if places.isdisjoint(episode)]
        return Score(
            matches=len(cards),
            act=grades["act"],
            watch=grades["watch"],
            unsure=sum("act" in judged.plausible and not judged.sure for judged in cards),
            ungraded=grades[None],
            missed_cards=len(self.acts - places),
            missed_episodes=len(missed),
            false_alarms=_samples([judged for judged in cards if judged.grade not in ("act", None)]),
            misses=_samples([self._cards[place] for episode in missed for place in episode]),
        )


def _samples(cards: Collection[Judged]) -> tuple[Judged, ...]:
    """Those that the judge is sure of come first, so that a sample shows the trigger's error and not the judge's."""
    newest = {condition_of(judged.card): judged for judged in cards}
    sizes = Counter(condition_of(judged.card) for judged in cards)
    ranked = sorted(newest, key=lambda id: (not newest[id].sure, -sizes[id]))
    return tuple(newest[id] for id in ranked[:_SAMPLES])
