"""The state machine that runs a policy. It meets cards one at a time, oldest first, and never looks ahead."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from heapq import heappop, heappush
from zoneinfo import ZoneInfo

from audit.delivery.decisions import Arrival, Decision, Level, Reason
from audit.delivery.episodes import is_firing
from audit.delivery.ladder import next_reminder
from audit.delivery.movement import Ranges, is_worse, ranges_of
from audit.delivery.policy import Policy, QuietHours, next_time
from audit.model.thresholds import Thresholds
from audit.model.time import MINUTE

_REQUIRED = {None: Level.ALL_CLEAR, "watch": Level.WATCH, "act": Level.MAYBE_ACT}


def decide(arrivals: Sequence[Arrival], policy: Policy, zone: ZoneInfo, limits: Thresholds) -> list[Decision]:
    """One decision for each arrival. A card that is still held at the end goes out when its wait is over."""
    return _Engine(arrivals, policy, zone, limits).run()


def listed_places(arrivals: Sequence[Arrival], entries: Iterable[str]) -> set[int]:
    """The cards that these entries of a do-not-silence list cover."""
    folded = {entry.strip().casefold() for entry in entries}
    places = {place for place, arrival in enumerate(arrivals) if arrival.condition in folded}
    for words in folded - {arrivals[place].condition for place in places}:
        cards = enumerate(arrival.judged.card for arrival in arrivals)
        places.update(n for n, card in cards if words in card.text.casefold() or words in card.source.name.casefold())
    return places


@dataclass(slots=True)
class _Fault:
    """An open fault, and what the owner has been told about it. Cards are named by their place in the history."""

    since: int
    waiting: list[int] = field(default_factory=list)
    """The cards that the debounce holds."""
    was_blip: bool = False
    recovery: int | None = None
    """The recovery that is held to see whether it lasts."""
    told: Level | None = None
    told_at: int = 0
    """When the owner first heard of it at that level. Reminders count from here."""
    due: int = 0
    figures: Ranges = field(default_factory=dict)
    owes_recovery: bool = False


class _Engine:
    def __init__(self, arrivals: Sequence[Arrival], policy: Policy, zone: ZoneInfo, limits: Thresholds) -> None:
        self._arrivals, self._policy, self._zone, self._limits = arrivals, policy, zone, limits
        self._required = _REQUIRED[policy.min_grade]
        self._quiet = QuietHours.parse(policy.quiet_hours) if policy.quiet_hours else None
        self._decisions: dict[int, Decision] = {}
        self._timers: list[tuple[int, int, Callable[[int], None]]] = []
        self._faults: dict[str, _Fault] = {}
        self._sizes: Counter[str] = Counter()
        self._spoke_at: dict[int, int] = {}
        self._spoke_on: Counter[tuple[int, date]] = Counter()

    def run(self) -> list[Decision]:
        listed = listed_places(self._arrivals, self._policy.never_silence)
        for place, arrival in enumerate(self._arrivals):
            now = arrival.judged.card.at
            self._wake(now)
            self._sizes[arrival.condition] += 1
            if place in listed:
                self._close(arrival)
                self._decisions[place] = Decision(Reason.PINNED, now)
            elif arrival.level:
                self._on_fault(place, arrival, now)
            else:
                self._on_all_clear(place, arrival, now)
        self._wake(float("inf"))
        return [self._decisions[place] for place in range(len(self._arrivals))]

    def _wake(self, now: float) -> None:
        while self._timers and self._timers[0][0] <= now:
            at, _, action = heappop(self._timers)
            action(at)

    def _on_fault(self, place: int, arrival: Arrival, now: int) -> None:
        fault = self._faults.get(arrival.condition)
        flapped = fault is not None and fault.recovery is not None
        if fault and flapped:
            fault.recovery = None
        elif fault and arrival.resumes and not fault.waiting:
            del self._faults[arrival.condition]
            fault = None
        if arrival.level < self._required:
            return self._silence([place], Reason.BELOW_GRADE)
        if fault is None:
            fault = self._faults[arrival.condition] = _Fault(now)

        lasted_at = fault.since + self._policy.debounce_minutes * MINUTE
        if now < lasted_at:
            if not fault.waiting:
                heappush(self._timers, (lasted_at, place, lambda at: self._fault_lasted(fault, at)))
            return fault.waiting.append(place)
        if news := self._news(fault, arrival, now):
            return self._tell(fault, [place], now, news)
        if flapped:
            return self._silence([place], Reason.FLAP)
        if self._policy.reminder_hours:
            return self._silence([place], Reason.REPEAT)
        return self._no_news(place, now)

    def _news(self, fault: _Fault, arrival: Arrival, now: int) -> Reason | None:
        if fault.told is None:
            return Reason.FIRST
        if arrival.level > fault.told:
            return Reason.GRAVER
        if self._policy.reminder_hours and now >= fault.due:
            return Reason.REMINDER
        return Reason.WORSE if is_worse(arrival.judged.card, fault.figures, self._limits.worse_factor) else None

    def _fault_lasted(self, fault: _Fault, now: int) -> None:
        places, fault.waiting = fault.waiting, []
        if places:
            self._tell(fault, places, now, Reason.LASTED)

    def _tell(self, fault: _Fault, places: list[int], now: int, reason: Reason) -> None:
        if not self._speak(places, now, reason):
            return
        gravest = max((self._arrivals[place] for place in reversed(places)), key=lambda it: it.level)
        if fault.told is None or gravest.level > fault.told:
            fault.told, fault.told_at = gravest.level, now
        fault.due = fault.told_at + next_reminder(now - fault.told_at, self._policy.reminder_hours)
        fault.figures = ranges_of([gravest.judged.card])
        fault.owes_recovery |= is_firing(gravest.judged)

    def _on_all_clear(self, place: int, arrival: Arrival, now: int) -> None:
        ended = self._close(arrival)
        owed = {id: fault for id, fault in ended.items() if fault.owes_recovery}
        if owed and self._policy.recovery_minutes:
            for id, fault in owed.items():
                fault.recovery, self._faults[id] = place, fault
            lasted_at = now + self._policy.recovery_minutes * MINUTE
            heappush(self._timers, (lasted_at, place, lambda at: self._recovery_lasted(place, owed, at)))
        elif owed:
            self._speak([place], now, Reason.RECOVERED)
        elif self._required:
            self._silence([place], Reason.BELOW_GRADE)
        elif any(fault.was_blip for fault in ended.values()):
            self._silence([place], Reason.BLIP)
        else:
            self._no_news(place, now)

    def _close(self, arrival: Arrival) -> dict[str, _Fault]:
        """End the faults that a card shows to be over. One that the debounce still held was only a blip."""
        ended = {id: self._faults.pop(id) for id in arrival.ends if id in self._faults}
        for fault in ended.values():
            self._silence(fault.waiting, Reason.BLIP)
            fault.was_blip, fault.waiting = bool(fault.waiting), []
        return ended

    def _recovery_lasted(self, place: int, faults: dict[str, _Fault], now: int) -> None:
        over = [id for id, fault in faults.items() if fault.recovery == place]
        for id in over:
            del self._faults[id]
        if over:
            self._speak([place], now, Reason.STAYED_WELL)
        else:
            self._silence([place], Reason.RELAPSED)

    def _no_news(self, place: int, now: int) -> None:
        most = self._policy.rollup_after
        if most is not None and self._sizes[self._arrivals[place].condition] > most:
            morning = next_time(time(self._limits.sleep_until_hour % 24), now, self._zone)
            self._decisions[place] = Decision(Reason.ROLLED_UP, self._release(morning))
        else:
            self._speak([place], now, Reason.NO_RULE)

    def _speak(self, places: list[int], now: int, reason: Reason) -> bool:
        """Send cards as one interruption, unless their source has used up its allowance."""
        if refusal := self._spend_allowance(self._arrivals[places[0]].judged.card.source.id, now):
            self._silence(places, refusal)
            return False
        at = self._release(now)
        self._decisions.update(dict.fromkeys(places, Decision(Reason.QUIET_HOURS if at > now else reason, at)))
        return True

    def _spend_allowance(self, source: int, now: int) -> Reason | None:
        if source in self._spoke_at and now - self._spoke_at[source] < self._policy.min_gap_minutes * MINUTE:
            return Reason.TOO_SOON
        if self._policy.daily_limit is not None:
            today = (source, datetime.fromtimestamp(now, self._zone).date())
            if self._spoke_on[today] >= self._policy.daily_limit:
                return Reason.OVER_LIMIT
            self._spoke_on[today] += 1
        self._spoke_at[source] = now
        return None

    def _release(self, at: int) -> int:
        return self._quiet.release(at, self._zone) if self._quiet else at

    def _silence(self, places: list[int], reason: Reason) -> None:
        for place in places:
            self._decisions[place] = Decision(reason)
