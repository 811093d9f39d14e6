"""What goes into a step, and what comes out: events, and decisions with their reasons."""

from enum import Enum, IntEnum
from typing import Literal, NamedTuple

from audit.model.cards import Card
from audit.model.conditions import Judged


class Reason(Enum):
    """Each names the rule of `Policy` that decided, if one did, and says what happened."""

    FIRST = None, "the first card of a fault"
    GRAVER = None, "graver than what you had been told"
    WORSE = None, "its figures are clearly worse"
    ANOTHER = None, "it tells of another fault than the open one"
    REMINDER = None, "a reminder was due"
    RECOVERED = None, "it ends a fault that you were told about"
    NO_RULE = None, "no rule applies"
    NO_NEWS = None, "there is nothing to tell"
    ANSWERED = None, "you answered it, and it is no worse"
    DISMISSED = None, "you dismissed it, and it is no worse"
    PINNED = "never_silence", "on the do-not-silence list"
    BELOW_GRADE = "min_grade", "cannot deserve the required grade"
    BLIP = "debounce_minutes", "recovered before the debounce ran out"
    LASTED = "debounce_minutes", "held until the fault had lasted"
    RELAPSED = "recovery_minutes", "a recovery that did not last"
    FLAP = "recovery_minutes", "failed again before its recovery was announced"
    STAYED_WELL = "recovery_minutes", "held until the recovery had lasted"
    REPEAT = "reminder_hours", "a repeat between two reminders"
    ROLLED_UP = "rollup_after", "held for its condition's morning roll-up"
    TOO_SOON = "min_gap_minutes", "too soon after its source's last interruption"
    OVER_LIMIT = "daily_limit", "over its source's daily limit"
    QUIET_HOURS = "quiet_hours", "held until the quiet hours ended"

    def __init__(self, rule: str | None, words: str) -> None:
        self.rule = rule
        self.words = words
        self.key = self.name.lower().replace("_", "-")


class Decision(NamedTuple):
    reason: Reason
    delivered_at: int | None = None
    """None if the card was silenced, and in the future if it is held."""

    def fate(self, arrived_at: int) -> Literal["delivered", "held", "silenced"]:
        return "silenced" if self.delivered_at is None else "held" if self.delivered_at > arrived_at else "delivered"


class Level(IntEnum):
    """The worst that a card may be. Doubt counts upward, and a card that nobody could read may be anything."""

    ALL_CLEAR = 0
    WATCH = 1
    MAYBE_ACT = 2
    ACT = 3


class Arrival(NamedTuple):
    """A card that is about to be sent."""

    judged: Judged
    condition: str
    level: Level
    ticket: int
    """Names the card, should it be held."""
    ends: tuple[str, ...] = ()
    """The conditions whose fault it shows to be over. A success still does so once a ruling has raised its level."""
    after_fix: bool = False
    """Since its condition's last fault the owner has marked it fixed, or a success came that a ruling raised."""
    pinned: bool = False
    """The do-not-silence list covers it, by an id or a name that it has in another archive."""


class Sighting(NamedTuple):
    """An episode that an audit found, as it stands now. Seeing it again and again is harmless."""

    condition: str
    card: Card
    """The newest of its gravest cards."""
    level: Level
    since: int
    ended_at: int | None = None
    healed: bool = False
    answered: bool = False
    """An answer of the owner's covers it as it is now."""
    edited: bool = False
    """The card was changed after it was sent, so the owner may have answered other words."""
    added_at: int = 0
    """When the episode last told of another fault than before."""
    after_fix: bool = False
    """The owner marked the episode before it fixed, so it is news however soon it came."""


class Dismissal(NamedTuple):
    """The owner's "not this, not now", or with `undo` their taking it back."""

    condition: str
    undo: bool = False


class Silence(NamedTuple):
    """A job ran and printed nothing. It may be well again, or may have crashed, or may print only what is new."""


class Tick(NamedTuple):
    """Only time has passed."""


Event = Arrival | Sighting | Dismissal | Silence | Tick
