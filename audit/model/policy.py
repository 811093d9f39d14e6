"""A delivery policy: the rules, as the owner writes them in options or in a TOML file."""

import re
from dataclasses import dataclass, fields, replace
from datetime import datetime, time, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

_CLOCK = r"([01]?\d|2[0-4])(?:[:.]([0-5]\d))?"
_HOURS = re.compile(rf"\s*{_CLOCK}\s*(?:-|–|—|to)\s*{_CLOCK}\s*")


class QuietHours(NamedTuple):
    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> "QuietHours":
        found = _HOURS.fullmatch(text)
        if not found:
            raise ValueError(f"Quiet hours are written on a 24-hour clock, like 22:00-08:00, not {text!r}.")
        start, end = (time(int(found[n]) % 24, int(found[n + 1] or 0)) for n in (1, 3))
        if start == end:
            raise ValueError(f"Quiet hours {text!r} start when they end. Write them like 22:00-08:00.")
        return cls(start, end)

    def release(self, at: int, zone: ZoneInfo) -> int:
        """The first moment from `at` on that is not quiet."""
        clock = datetime.fromtimestamp(at, zone).time()
        quiet = self.start <= clock < self.end if self.start < self.end else not self.end <= clock < self.start
        return next_time(self.end, at, zone) if quiet else at


def next_time(clock: time, after: int, zone: ZoneInfo) -> int:
    """When the owner's clock next shows this time."""
    today = datetime.fromtimestamp(after, zone).replace(hour=clock.hour, minute=clock.minute, second=0)
    return int((today if today.timestamp() > after else today + timedelta(days=1)).timestamp())


@dataclass(frozen=True, slots=True)
class Policy:
    """The rules, in the order in which a card meets them. Each is off by default."""

    never_silence: tuple[str, ...] = ()
    """Condition ids, or words of a card or of its source's name. Such a card bypasses every other rule."""
    min_grade: str | None = None
    """`act` or `watch`. A card speaks only if it may deserve this grade."""
    debounce_minutes: int = 0
    """A fault speaks once it has lasted this long."""
    recovery_minutes: int = 0
    """A recovery speaks once it has lasted this long."""
    reminder_hours: tuple[int, ...] = ()
    """An open fault speaks again on these rungs, then at every multiple of the last, or when it gets worse."""
    rollup_after: int | None = None
    """Once a condition has sent this many cards, those that bring no news go out as one card each morning."""
    min_gap_minutes: int = 0
    """Between two interruptions from one source."""
    daily_limit: int | None = None
    """Interruptions from one source in a day."""
    quiet_hours: str | None = None
    """What arrives in them is held until they end."""

    def __post_init__(self) -> None:
        if self.min_grade not in (None, "act", "watch"):
            raise ValueError(f'`min_grade` must be "act" or "watch", not {self.min_grade!r}.')
        if self.quiet_hours is not None:
            QuietHours.parse(self.quiet_hours)
        if 0 in self.reminder_hours:
            raise ValueError("Reminders count hours from the first card, so each must be 1 or more, like 1, 6, 24.")
        if not all(entry.strip() for entry in self.never_silence):
            raise ValueError("An entry of the do-not-silence list is empty. Give a condition id or some words.")

    @property
    def rules(self) -> dict[str, Any]:
        """The rules that are on, by name."""
        return {it.name: value for it in fields(self) if (value := getattr(self, it.name)) != it.default}

    @property
    def filters(self) -> bool:
        """The do-not-silence list is an exception to the other rules, and means nothing without one."""
        return bool(self.rules.keys() - {"never_silence"})

    def never_silencing(self, entries: list[str]) -> "Policy":
        return replace(self, never_silence=tuple(dict.fromkeys([*self.never_silence, *entries])))


class ReasonCount(NamedTuple):
    """The cards that a policy decided one way, for one reason."""

    reason: str
    rule: str | None
    decision: Literal["delivered", "held", "silenced"]
    words: str
    cards: int


class Flag(NamedTuple):
    """A rule that did nothing, or everything."""

    rule: str
    kind: Literal["never-fires", "blocks-everything", "bypasses-everything"]
    entry: str | None = None
    """Which entry of the do-not-silence list."""
