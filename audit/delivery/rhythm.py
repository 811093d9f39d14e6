"""When silence ends an episode. Many jobs say nothing on success, so a fault that misses its repeats has stopped."""

from dataclasses import dataclass, field
from statistics import median

from audit.delivery.ladder import next_reminder, rungs
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, MINUTE

_GAPS_KEPT = 9
_EARLY = 5 * MINUTE
"""A reminder that comes this much before its rung is still on it."""


def long_silence(limits: Thresholds) -> float:
    """Longer than any source that keeps to the ladder would stay silent about an open fault."""
    return (limits.missed_repeats + 0.5) * max(DAY, rungs(limits.reminder_hours)[-1])


@dataclass(slots=True)
class Rhythm:
    """How a fault has repeated so far. It knows no later card, so a live gate and a report find the same episodes."""

    since: int | None = None
    """When the open episode began, if one is open."""
    last_at: int = 0
    gaps: list[int] = field(default_factory=list)
    last_gap: int = 0
    on_ladder: bool = True
    """Each repeat of this episode waited for its rung."""

    @property
    def is_open(self) -> bool:
        return self.since is not None

    def fire(self, at: int, limits: Thresholds) -> bool:
        """Note one more card of the fault, and say whether it starts an episode."""
        starts = not self.is_open or self.stopped_by(at, limits, returning=True) is not None
        gap = at - self.last_at
        if self.is_open and gap >= MINUTE:  # closer than that is a burst or a duplicate, not a rhythm
            self.gaps = [*self.gaps[1 - _GAPS_KEPT :], gap]
            self.last_gap = gap
            self.on_ladder = self.on_ladder and gap + _EARLY >= self._to_next_rung(limits)
        if starts:
            self.since, self.last_gap, self.on_ladder = at, 0, True
        self.last_at = at
        return starts

    def end(self) -> None:
        self.since = None

    def stopped_by(self, now: int, limits: Thresholds, *, returning: bool = False) -> int | None:
        """When the open episode stopped, if it has by `now`.

        A fault with no rhythm yet stays open however long it is silent. Only its `returning` shows that it had stopped.
        """
        silence, missed = now - self.last_at, limits.missed_repeats
        if not self.is_open or silence <= self.last_gap:
            return None
        if len(self.gaps) < 2:
            longest = max(long_silence(limits), (missed + 0.5) * sum(self.gaps))
            return self.last_at + int(longest) if returning and silence > longest else None
        usual = max(median(self.gaps), self.last_gap)  # reminders may back off
        rung = self._to_next_rung(limits) if self.on_ladder else 0
        if silence <= max((missed + 0.5) * usual, 1.5 * rung):
            return None
        return self.last_at + int(max(missed * usual, rung))

    def _to_next_rung(self, limits: Thresholds) -> int:
        elapsed = self.last_at - (self.since or 0)
        return next_reminder(elapsed + _EARLY, limits.reminder_hours) - elapsed
