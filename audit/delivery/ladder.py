"""The reminder ladder: when something that goes on is next worth saying."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from audit.model.thresholds import Thresholds
from audit.model.time import HOUR
from audit.text.phrases import listing


@cache
def rungs(reminder_hours: Sequence[int]) -> tuple[int, ...]:
    """In seconds from the first card. After the last, reminders come at its every multiple."""
    return tuple(sorted({hours * HOUR for hours in reminder_hours if hours})) or (24 * HOUR,)


def next_reminder(elapsed: int, reminder_hours: Sequence[int]) -> int:
    """The first rung after `elapsed` seconds."""
    ladder = rungs(reminder_hours)
    for rung in ladder:
        if rung > elapsed:
            return rung
    return (elapsed // ladder[-1] + 1) * ladder[-1]


def ladder_words(limits: Thresholds) -> str:
    """The end of every "remind …" that we advise: "at 1 h, 6 h and daily"."""
    *early, last = (rung // HOUR for rung in rungs(limits.reminder_hours))
    then = {1: "hourly", 24: "daily", 168: "weekly"}.get(last, f"every {last} h")
    return f"at {listing([*(f'{hours} h' for hours in early), then], len(early) + 1)}" if early else then


@dataclass(slots=True)
class Ladder:
    start: int
    due: int = 0
    """Seconds from `start`."""

    def is_due(self, now: int) -> bool:
        return now - self.start >= self.due

    def climb(self, now: int, reminder_hours: Sequence[int]) -> None:
        self.due = next_reminder(now - self.start, reminder_hours)
