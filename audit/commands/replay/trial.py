"""Trying a policy on one history, and scoring it in both directions: noise removed, and alarms lost or delayed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.commands.replay.arrivals import arrivals_of
from audit.commands.replay.probes import Probe, ProbeResult, inject
from audit.delivery.decisions import Arrival, Decision, Reason
from audit.delivery.step import Rules
from audit.delivery.timeline import decide, level_of
from audit.model.audit import Audit
from audit.model.conditions import Condition, Judged
from audit.model.policy import Policy
from audit.model.thresholds import Thresholds


class PastAlarm(NamedTuple):
    """An episode that, with hindsight, called for action or may have."""

    condition: Condition
    is_act: bool
    """False where the judge merely cannot rule `act` out."""
    first: Judged
    """Its first such card in the window."""
    opening: int
    places: Sequence[int]
    """The places in the history of `first` and of its later firings. `opening` is that of its very first card."""
    follows_pause: bool
    """The episode before it merely stopped, with no recovery."""


class Fate(NamedTuple):
    alarm: PastAlarm
    outcome: Literal["on-time", "delayed", "already-open", "lost"]
    delay: int | None
    reason: Reason
    """What was decided about the alarm's first card."""


@dataclass(frozen=True, slots=True)
class Trial:
    policy: Policy
    decisions: Sequence[Decision]
    """One for each card of the audit, in the same order."""
    interruptions: int
    fates: Sequence[Fate]
    probes: Sequence[ProbeResult]


class Bench:
    """One history, ready for any number of policies."""

    def __init__(self, audit: Audit, probes: Sequence[Probe], limits: Thresholds) -> None:
        self.audit, self.limits = audit, limits
        self.arrivals = arrivals_of(audit.cards, audit.conditions)
        self.interruptions = len({judged.place[:2] for judged in audit.cards})
        self._alarms = list(_alarms(audit))
        self._injection = inject(probes, audit, [it.judged for it in self.arrivals])

    def run(self, policy: Policy) -> Trial:
        rules = Rules(policy, self.limits, self.audit.window.zone)
        decisions = decide(self.arrivals, rules)
        fates = [_fate(alarm, self.arrivals, decisions) for alarm in self._alarms]
        return Trial(policy, decisions, _interruptions(self.arrivals, decisions), fates, self._injection.run(rules))


def _interruptions(arrivals: Sequence[Arrival], decisions: Sequence[Decision]) -> int:
    """A batch goes out whole with its first card that speaks. A condition's cards that were held together are one."""
    deliveries: dict[tuple[int, int], tuple[int, object]] = {}
    for arrival, (_, at) in zip(arrivals, decisions, strict=True):
        card, message = arrival.judged.card, arrival.judged.place[:2]
        if at is not None and (message not in deliveries or at < deliveries[message][0]):
            deliveries[message] = at, message if at == card.at else arrival.condition
    return len(set(deliveries.values()))


def _alarms(audit: Audit) -> Iterator[PastAlarm]:
    place_of = {it.place: place for place, it in enumerate(audit.cards)}
    for condition in audit.conditions:
        for number, episode in enumerate(condition.episodes):
            places = [place_of[it.place] for it in episode.firings if it.place in place_of]
            acts = [place for place in places if audit.cards[place].grade == "act"]
            if grave := acts or [place for place in places if "act" in audit.cards[place].plausible]:
                onward = places[places.index(grave[0]) :]
                paused = number > 0 and condition.episodes[number - 1].ending == "stopped"
                yield PastAlarm(condition, bool(acts), audit.cards[grave[0]], places[0], onward, paused)


def _was_open(alarm: PastAlarm, arrivals: Sequence[Arrival], decisions: Sequence[Decision]) -> bool:
    """Whether the owner knew of the fault, as gravely, from the episode before, and never heard that it had ended."""
    first, opening = decisions[alarm.places[0]].reason, decisions[alarm.opening].reason
    carried_on = opening is Reason.FLAP or (opening is Reason.REPEAT and alarm.follows_pause)
    as_grave = arrivals[alarm.places[0]].level >= level_of(alarm.first)
    return carried_on and as_grave and first in (Reason.FLAP, Reason.REPEAT)


def _fate(alarm: PastAlarm, arrivals: Sequence[Arrival], decisions: Sequence[Decision]) -> Fate:
    reason = decisions[alarm.places[0]].reason
    if _was_open(alarm, arrivals, decisions):
        return Fate(alarm, "already-open", 0, reason)
    heard = min((at for place in alarm.places if (at := decisions[place].delivered_at) is not None), default=None)
    if heard is None:
        return Fate(alarm, "lost", None, reason)
    delay = heard - alarm.first.card.at
    return Fate(alarm, "delayed" if delay else "on-time", delay, reason)
