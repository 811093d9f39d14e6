"""What a policy did with a card, and why."""

from enum import Enum, IntEnum
from typing import NamedTuple

from audit.model.conditions import Judged


class Reason(Enum):
    """Each names the rule of `Policy` that decided, if one did, and says what happened."""

    FIRST = None, "the first card of a fault"
    GRAVER = None, "graver than what you had been told"
    WORSE = None, "its figures are clearly worse"
    REMINDER = None, "a reminder was due"
    RECOVERED = None, "it ends a fault that you were told about"
    NO_RULE = None, "no rule applies"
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
    """None if the card was silenced."""


class Level(IntEnum):
    """The worst that a card may be. Doubt counts upward, and a card that nobody could read may be anything."""

    ALL_CLEAR = 0
    WATCH = 1
    MAYBE_ACT = 2
    ACT = 3


class Arrival(NamedTuple):
    judged: Judged
    condition: str
    level: Level
    resumes: bool = False
    """Its fault had missed its repeats or been marked fixed, so this card starts it anew."""
    ends: tuple[str, ...] = ()
    """The conditions whose fault it shows to be over."""
