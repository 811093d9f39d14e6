"""The alarm-fatigue review of a month or a week."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from audit.model.audit import Audit, Room
from audit.model.cards import Claim, Source
from audit.model.conditions import Condition
from audit.model.history import Chat, MessageClass
from audit.model.policy import Flag, ReasonCount
from audit.model.time import DAY

Remedy = Literal["remind", "defer", "hush", "digest"]
"""Repeat a real alarm less often; keep a fault for working hours; send nothing; or collect reports into one."""
FixOutcome = Literal["held", "relapsed", "replaced", "cannot-tell"]
Unit = Literal["month", "week"]
Trend = Literal["better", "worse", "same"]
Merit = Literal["act", "watch", "fyi", "unsure"]
"""What a card deserved, for setting against its claim. Recoveries count as `fyi`, and ungraded cards as `unsure`."""


@dataclass(frozen=True, slots=True)
class HeldStretch:
    """The stretch of a period from the first moment that any chat's history covers to the last."""

    since: int
    until: int
    lacking: tuple[Chat, ...]
    """The chats whose history does not cover all of the period."""

    @property
    def whole(self) -> bool:
        return not self.lacking

    @property
    def days(self) -> float:
        return (self.until - self.since) / DAY


class Undeserved(NamedTuple):
    """The cards that did not earn an interruption. Each is counted once, under the last field that fits."""

    sounding: int
    unsure: int
    """They made a sound, and the judge cannot rule out that they deserved to."""
    soundless: int
    muted: int
    wanted: int


@dataclass(frozen=True, slots=True)
class Change:
    """One change to one source, and the cards that it would take away."""

    source: Source
    remedy: Remedy
    conditions: tuple[Condition, ...]
    """Loudest first."""
    cards: Undeserved
    asleep: int
    """How many of the sounding cards came in sleeping hours."""
    reminders: str
    """When an open fault should speak again, in words."""


@dataclass(frozen=True, slots=True)
class Period:
    """A month's or a week's audit, and the figures by which it is compared with the one before."""

    unit: Unit
    audit: Audit
    held: HeldStretch
    read_as_of: int | None
    """The pull whose read state the audit uses; None where there is no read state."""
    undeserved: Undeserved
    asleep: int
    """Cards in sleeping hours."""

    @property
    def graded(self) -> bool:
        return self.audit.coverage.graded == self.audit.coverage.cards

    @property
    def undeserved_per_day(self) -> float | None:
        return self.undeserved.sounding / max(1, self.held.days) if self.graded and self.held.days else None


class Comparison(NamedTuple):
    """One figure in both periods. For each of them but `earned_share`, less is better."""

    name: str
    now: float | None
    before: float | None
    trend: Trend | None
    """None unless both figures are known and both periods are whole."""


@dataclass(frozen=True, slots=True)
class Turnover:
    new: tuple[Condition, ...]
    back: tuple[Condition, ...]
    """Absent the period before but seen earlier, or firing again after the owner marked it fixed."""
    gone: tuple[Condition, ...]
    """As they were before."""


class Fix(NamedTuple):
    """The owner's latest word that a condition is fixed, and what became of it."""

    condition: Condition
    at: int
    answer: FixOutcome
    why: str
    finding: str
    """The evidence, in words."""
    relapsed_at: int | None
    link: str | None


class ReadTime(NamedTuple):
    """Bounds, in seconds, on the median wait of some cards until their room's watermark passed them."""

    room: Room | None
    """None for all rooms together."""
    claimed: Claim
    cards: int
    waiting: int
    """How many had still not been passed at the last pull."""
    at_least: int
    at_most: int | None


class Reception(NamedTuple):
    """What became of the cards of one claimed urgency. None where the source of the messages does not say."""

    claimed: Claim
    cards: int
    replied: int
    reacted: int
    muted: int | None
    soundless: int | None


@dataclass(frozen=True, slots=True)
class Load:
    """When things arrived, by the owner's clock."""

    by_day: Mapping[date, Mapping[MessageClass, int]]
    """Messages on each day that the archive holds."""
    by_hour: tuple[tuple[int, ...], ...]
    """Cards by weekday from Monday, then by hour."""
    sleeping_hours: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class References:
    """The period's figures for setting against outside reference points."""

    broken: tuple[Source, ...]
    """Sources whose critical cards were real less than half of the time, worst first."""
    alerting: int
    """How many sources sent a critical card that the judge is sure about."""
    shifts: int
    overloaded_shifts: int
    alarms: int
    """Cards framed critical or warning."""
    floods: int
    peak: int
    """The most cards in any ten minutes."""
    episodes: int
    stale_episodes: int


@dataclass(frozen=True, slots=True)
class GateReview:
    """What the gate did with the cards that came to it."""

    notes: tuple[str, ...]
    """What it kept back, its failures, and the jobs that stopped calling."""
    reasons: tuple[ReasonCount, ...]
    flags: tuple[Flag, ...]
    spoke: int
    found: int
    """Of the cards that spoke, those that are in the audited chats. Only for them can an answer be seen."""
    answered: int | None
    dismissed: int | None


@dataclass(frozen=True, slots=True)
class Review:
    period: Period
    previous: Period
    comparisons: tuple[Comparison, ...]
    turnover: Turnover | None
    """None unless the period before is whole. Until this one is whole too, nothing is known to be gone."""
    fixes: tuple[Fix, ...]
    fixes_as_of: int
    """The present, not the period's end: a fix that failed yesterday has not held."""
    changes: tuple[Change, ...]
    missed: tuple[Condition, ...]
    """Real alarms that were framed too quietly, or got no answer and were left open or unread."""
    maybe_missed: tuple[Condition, ...]
    """The same, where the judge is unsure that they are real."""
    claims: Mapping[Claim, Mapping[Merit, int]]
    worst: tuple[Condition, ...]
    """The faults whose episodes are charted."""
    read_times: tuple[ReadTime, ...]
    receptions: tuple[Reception, ...]
    acted_on: tuple[Condition, ...]
    load: Load
    references: References
    gate: GateReview | None = None

    @property
    def audit(self) -> Audit:
        return self.period.audit
