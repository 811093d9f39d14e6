"""All that a step knows of the past. These are plain values, so JSON can hold them between two runs."""

from dataclasses import dataclass, field
from functools import lru_cache
from zlib import crc32

from audit.delivery.decisions import Decision, Level
from audit.delivery.ladder import Ladder
from audit.delivery.movement import is_worse, lone_percentage
from audit.delivery.rhythm import Rhythm
from audit.model.cards import Card


@dataclass(frozen=True, slots=True)
class Gist:
    """How bad a card said that things were. It holds none of its text, which `forget` could not reach here."""

    level: Level
    wording: int = 0
    """A checksum of its template."""
    figures: tuple[float, ...] = ()
    percentage: tuple[int, bool] | None = None
    at: int = 0

    @classmethod
    def of(cls, card: Card, level: Level) -> "Gist":
        return cls(level, _checksum(card.wording.template), card.figures, lone_percentage(card), card.at)

    def is_outdone(self, card: Card, level: Level, factor: float) -> bool:
        """Whether a card is graver than this, or clearly worse."""
        template, slots = card.wording.template, {}
        if _checksum(template) == self.wording:
            slots = dict(enumerate(self.figures))
        elif self.percentage and (own := lone_percentage(card)) and own[1] == self.percentage[1]:
            slots = {own[0]: self.figures[self.percentage[0]]}
        return level > self.level or is_worse(card, {(template, at): (it, it) for at, it in slots.items()}, factor)


@lru_cache(maxsize=4096)
def _checksum(template: str) -> int:
    return crc32(template.encode(errors="replace"))


@dataclass(slots=True)
class Told:
    """What the owner knows of a fault."""

    gist: Gist
    ladder: Ladder
    """It starts when they first heard of the fault at this level."""


@dataclass(slots=True)
class Held:
    """Cards that wait to see whether what they say lasts."""

    tickets: list[int]
    source: int
    until: int
    gist: Gist


@dataclass(slots=True)
class Hush:
    """The owner's dismissals of one condition."""

    gist: Gist
    until: int
    times: int


@dataclass(slots=True)
class Track:
    """One condition."""

    cards: int = 0
    rhythm: Rhythm = field(default_factory=Rhythm)
    since: int | None = None
    """When the fault began that is open as far as the owner knows. A flap does not move it."""
    sighted: int = 0
    seen_until: int = 0
    """The last episode that was sighted: its start, and the last moment at which it was open."""
    missed_at: int = 0
    """When an episode last healed before the owner could be told of it."""
    lost_at: int = 0
    """Since when no audit has found it, as when its card was edited to say that all is well."""
    fix_asked: bool = False
    """The owner has handed the open fault over to be fixed, so its next episode is no flap."""
    told: Told | None = None
    owes_recovery: bool = False
    debounced: Held | None = None
    recovery: Held | None = None
    hush: Hush | None = None

    def close(self) -> None:
        self.since, self.told, self.owes_recovery, self.recovery = None, None, False, None
        self.fix_asked = False


@dataclass(slots=True)
class Allowance:
    """One source's interruptions."""

    last_at: int
    day: str
    today: int


@dataclass(slots=True)
class State:
    tracks: dict[str, Track] = field(default_factory=dict)
    allowances: dict[int, Allowance] = field(default_factory=dict)
    timers: list[tuple[int, str]] = field(default_factory=list)
    """A heap of the times at which a condition's wait runs out."""


Revisions = dict[int, Decision]
"""By ticket, the last word on cards that were held."""
