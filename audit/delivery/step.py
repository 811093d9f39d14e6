"""The one decision: given what the owner has been told, does this speak?

`report` asks it which cards earned their interruption, `replay` and `gate` what a policy does with a card, and `watch`
and `bot` which alarms are due. It takes the time as an argument, meets events in order, and never looks ahead.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, time
from heapq import heappop, heappush
from zoneinfo import ZoneInfo

from audit.delivery.decisions import Arrival, Decision, Dismissal, Event, Level, Reason, Sighting, Silence
from audit.delivery.episodes import is_firing
from audit.delivery.ladder import Ladder, rungs
from audit.delivery.state import Allowance, Gist, Held, Hush, Revisions, State, Told, Track
from audit.model.cards import Card
from audit.model.policy import Policy, QuietHours, next_time
from audit.model.thresholds import Thresholds
from audit.model.time import HOUR, MINUTE

_REQUIRED = {None: Level.ALL_CLEAR, "watch": Level.WATCH, "act": Level.MAYBE_ACT}
_MOST_DOUBLINGS = 4
_NOTHING = Decision(Reason.NO_NEWS)


@dataclass(frozen=True, slots=True)
class Rules:
    policy: Policy
    limits: Thresholds
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))

    @classmethod
    def ladder(cls, limits: Thresholds, recovery_minutes: int = 0) -> "Rules":
        """Nothing but the owner's reminder ladder."""
        hours = tuple(rung // HOUR for rung in rungs(limits.reminder_hours))
        return cls(Policy(reminder_hours=hours, recovery_minutes=recovery_minutes), limits)


def step(state: State, event: Event, now: int, rules: Rules, revised: Revisions | None = None) -> Decision:
    """Bring `state` up to `now`, and decide on the event. What becomes of cards held earlier is put in `revised`."""
    run = _Step(state, rules, {} if revised is None else revised)
    run.wake(now)
    match event:
        case Arrival():
            return run.arrive(event, now)
        case Sighting():
            return run.sight(event, now)
        case Dismissal():
            run.dismiss(event, now)
        case Silence():
            run.note_silence(now)
    return _NOTHING


def is_listed(card: Card, condition: str, entry: str) -> bool:
    """Whether an entry of the do-not-silence list covers a card."""
    words = entry.strip().casefold()
    return words == condition or words in card.text.casefold() or words in card.source.name.casefold()


class _Step:
    __slots__ = ("limits", "policy", "revised", "state", "zone")

    def __init__(self, state: State, rules: Rules, revised: Revisions) -> None:
        self.state, self.revised = state, revised
        self.policy, self.limits, self.zone = rules.policy, rules.limits, rules.zone

    # What is news

    def _news(self, track: Track, card: Card, level: Level, now: int, adds_fault: bool) -> Reason:
        """Every command's rule for a fault. All but REPEAT and DISMISSED are reasons to speak."""
        told, hush, factor = track.told, track.hush, self.limits.worse_factor
        # A dismissal outlives its episode, but never hides the start of a sure alarm, or a fault that came after it.
        hushed = hush and now < hush.until and (told or level < Level.ACT) and not adds_fault
        if hush and hushed and not hush.gist.is_outdone(card, level, factor):
            return Reason.DISMISSED
        if told is None:
            return Reason.FIRST
        if level > told.gist.level:
            return Reason.GRAVER
        if adds_fault:
            return Reason.ANOTHER
        if told.gist.is_outdone(card, level, factor):
            return Reason.WORSE
        return Reason.REMINDER if self.policy.reminder_hours and told.ladder.is_due(now) else Reason.REPEAT

    def _tell(self, track: Track, gist: Gist, now: int) -> None:
        if track.told is None or gist.level > track.told.gist.level:
            track.told = Told(gist, Ladder(now))
        track.told.gist = replace(gist, level=track.told.gist.level)
        track.told.ladder.climb(now, self.policy.reminder_hours)
        if track.hush:
            track.hush.until = 0

    def dismiss(self, event: Dismissal, now: int) -> None:
        """Each dismissal doubles the gap, from two of the ladder's longest."""
        track = self._track(event.condition)
        if event.undo:
            track.hush = None
        elif not (track.hush and now < track.hush.until):
            times = track.hush.times + 1 if track.hush else 1
            gap = rungs(self.policy.reminder_hours)[-1] * 2 ** min(times, _MOST_DOUBLINGS)
            track.hush = Hush(track.told.gist if track.told else Gist(Level.MAYBE_ACT), now + gap, times)

    # Episodes that were already sent

    def sight(self, seen: Sighting, now: int) -> Decision:
        track = self._track(seen.condition)
        if seen.ended_at and seen.card.at < track.sighted:
            return _NOTHING
        if self._is_new_alarm(track, seen, now):
            track.close()
            track.since = seen.since
        track.sighted, track.seen_until, track.lost_at = seen.since, seen.ended_at or now, 0
        if seen.healed:
            if not (track.told or seen.answered):
                track.missed_at = track.seen_until
            return _NOTHING
        if seen.answered and not seen.edited:
            if track.told is None:
                self._tell(track, Gist.of(seen.card, seen.level), now)
            return Decision(Reason.ANSWERED)
        adds_fault = track.told is not None and seen.added_at > track.told.gist.at
        news = self._news(track, seen.card, seen.level, now, adds_fault)
        # What has stopped, is in doubt or was answered is told once, and again only if it gets worse.
        if news is Reason.REMINDER and (seen.ended_at or seen.level < Level.ACT or seen.answered):
            return Decision(Reason.ANSWERED if seen.answered else Reason.REPEAT)
        if news in (Reason.REPEAT, Reason.DISMISSED):
            return Decision(news)
        self._tell(track, Gist.of(seen.card, seen.level), now)
        return Decision(news, now)

    def _is_new_alarm(self, track: Track, seen: Sighting, now: int) -> bool:
        """As opposed to the known one going on, or flapping."""
        flap = self.policy.recovery_minutes * MINUTE
        outlived_fix = (seen.after_fix or track.fix_asked) and seen.since > track.sighted
        edited_back = seen.edited and 0 < track.lost_at < now - flap
        return track.since is None or seen.since > track.seen_until + flap or outlived_fix or edited_back

    # Cards that are about to be sent

    def arrive(self, arrival: Arrival, now: int) -> Decision:
        track, card = self._track(arrival.condition), arrival.judged.card
        track.cards += 1
        pinned = arrival.pinned or any(is_listed(card, arrival.condition, entry) for entry in self.policy.never_silence)
        owed, blipped = self._end_faults(arrival)
        if arrival.level:
            for id in owed:
                self.state.tracks[id].close()
            flapped = self._follow_fault(track, arrival, now)
            decision = Decision(Reason.PINNED, now) if pinned else self._on_fault(track, arrival, now, flapped)
            is_untold = owed and decision.delivered_at is None
            return self._speak(card.source.id, now, Reason.RECOVERED) if is_untold else decision
        if owed and self.policy.recovery_minutes and not pinned:
            held = Held(
                [arrival.ticket], card.source.id, now + self.policy.recovery_minutes * MINUTE, Gist(arrival.level)
            )
            for id in owed:
                self.state.tracks[id].recovery = held
                heappush(self.state.timers, (held.until, id))
            return Decision(Reason.STAYED_WELL, held.until)
        for id in owed:
            self.state.tracks[id].close()
        if pinned:
            return Decision(Reason.PINNED, now)
        if owed:
            return self._speak(card.source.id, now, Reason.RECOVERED)
        if self.policy.min_grade:
            return Decision(Reason.BELOW_GRADE)
        return Decision(Reason.BLIP) if blipped else self._no_news(track, card, now)

    def _follow_fault(self, track: Track, arrival: Arrival, now: int) -> bool:
        """Note the card in its episode, and say whether the fault is back before its recovery was announced."""
        if arrival.after_fix:
            track.rhythm.end()
        anew = track.rhythm.fire(now, self.limits) if is_firing(arrival.judged) else arrival.after_fix
        if relapsed := track.recovery:
            track.recovery = None
            if not any(other.recovery == relapsed for other in self.state.tracks.values()):
                self._revise(relapsed, Decision(Reason.RELAPSED))
        elif anew and not track.debounced:
            track.close()
        return relapsed is not None

    def _on_fault(self, track: Track, arrival: Arrival, now: int, flapped: bool) -> Decision:
        card, level = arrival.judged.card, arrival.level
        if level < _REQUIRED[self.policy.min_grade]:
            return Decision(Reason.BELOW_GRADE)
        if track.since is None:
            track.since = now
        if now < (until := track.since + self.policy.debounce_minutes * MINUTE):
            held = track.debounced = track.debounced or Held([], card.source.id, until, Gist(level))
            held.tickets.append(arrival.ticket)
            held.gist = Gist.of(card, level) if level >= held.gist.level else held.gist
            heappush(self.state.timers, (held.until, arrival.condition))
            return Decision(Reason.LASTED, held.until)
        news = self._news(track, card, level, now, bool(arrival.judged.adds))
        if news is Reason.REPEAT and flapped:
            return Decision(Reason.FLAP)
        if news is Reason.REPEAT and not self.policy.reminder_hours:
            return self._no_news(track, card, now)
        if news in (Reason.REPEAT, Reason.DISMISSED):
            return Decision(news)
        decision = self._speak(card.source.id, now, news)
        if decision.delivered_at is not None:
            self._tell(track, Gist.of(card, level), now)
            track.owes_recovery |= is_firing(arrival.judged)
        return decision

    def _end_faults(self, arrival: Arrival) -> tuple[list[str], bool]:
        """The ended faults whose recovery the owner should hear of, and whether one was only a blip."""
        owed, blipped = [], False
        for id in arrival.ends:
            track = self._track(id)
            track.rhythm.end()
            if track.debounced:
                self._revise(track.debounced, Decision(Reason.BLIP))
                track.debounced, blipped = None, True
            if not track.owes_recovery:
                track.close()
            elif not track.recovery:
                owed.append(id)
        return owed, blipped

    def note_silence(self, now: int) -> None:
        """A fault that comes back is news. Nothing shows that it is over, so a held card or a recovery stays owed."""
        for track in self.state.tracks.values():
            if now - track.rhythm.last_at >= self.policy.recovery_minutes * MINUTE:
                track.told = None

    def wake(self, now: int) -> None:
        """Send the held cards whose wait has run out."""
        timers = self.state.timers
        while timers and timers[0][0] <= now:
            at, id = heappop(timers)
            track = self._track(id)
            if (held := track.debounced) and held.until <= at:
                track.debounced = None
                if self._revise(held, self._speak(held.source, at, Reason.LASTED)).delivered_at is not None:
                    self._tell(track, held.gist, at)
                    track.owes_recovery = track.rhythm.is_open
            elif (held := track.recovery) and held.until <= at:
                for other in self.state.tracks.values():  # one success may have ended several faults
                    if other.recovery == held:
                        other.close()
                self._revise(held, self._speak(held.source, at, Reason.STAYED_WELL))

    def _no_news(self, track: Track, card: Card, now: int) -> Decision:
        if self.policy.rollup_after is not None and track.cards > self.policy.rollup_after:
            morning = next_time(time(self.limits.sleep_until_hour % 24), now, self.zone)
            return Decision(Reason.ROLLED_UP, self._after_quiet_hours(morning))
        return self._speak(card.source.id, now, Reason.NO_RULE)

    def _speak(self, source: int, now: int, reason: Reason) -> Decision:
        """One interruption, unless the source has used up its allowance."""
        if self.policy.min_gap_minutes or self.policy.daily_limit is not None:
            spent, day = self.state.allowances.get(source), datetime.fromtimestamp(now, self.zone).date().isoformat()
            today = spent.today if spent and spent.day == day else 0
            if spent and now - spent.last_at < self.policy.min_gap_minutes * MINUTE:
                return Decision(Reason.TOO_SOON)
            if self.policy.daily_limit is not None and today >= self.policy.daily_limit:
                return Decision(Reason.OVER_LIMIT)
            self.state.allowances[source] = Allowance(now, day, today + 1)
        at = self._after_quiet_hours(now)
        return Decision(Reason.QUIET_HOURS if at > now else reason, at)

    def _after_quiet_hours(self, at: int) -> int:
        return QuietHours.parse(self.policy.quiet_hours).release(at, self.zone) if self.policy.quiet_hours else at

    def _revise(self, held: Held, decision: Decision) -> Decision:
        self.revised.update(dict.fromkeys(held.tickets, decision))
        return decision

    def _track(self, condition: str) -> Track:
        if condition not in self.state.tracks:
            self.state.tracks[condition] = Track()
        return self.state.tracks[condition]
