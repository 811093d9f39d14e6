"""Conditions, their episodes, and the rulings and verdicts on them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.model.cards import EMBEDDED as EMBEDDED
from audit.model.cards import Card, CardKey, Claim, Grade, Source, Verdict

Ending = Literal["recovered", "succeeded", "fixed", "stopped"]
"""A recovery notice; the job's next success; the owner's word; or three missed repeats, recovery unconfirmed."""
Mark = Literal["accept", "wanted", "fixed", "expect-silence"]
Covers = Literal["card", "twins", "alike", "unknown"]
"""How far a ruling goes: one card; those worded exactly like it; or the cards shown and those like them.

`unknown` is a ruling of format 1, which lists every wording of its condition, shown or not.
"""

OWNER, HISTORY = "owner", "history"
AGENT, LLM = "agent:", "llm:"


@dataclass(frozen=True, slots=True)
class Seen:
    """One wording that a ruling's giver was shown."""

    digest: str
    """Names the wording in every archive that holds a card of it."""
    template: str
    ranges: tuple[tuple[int, float, float], ...] = ()
    """Its figures at the time: slot, lowest, highest."""
    misread: bool = False
    """The judge reads it as a recovery, and the ruling says that it is a fault."""
    fault: int | None = None
    """The index of the line that the judge read as a fault, if it did."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """A word on a condition from the owner, an agent or an LLM.

    It holds on to the wordings that it was made on and to their worst card, never to a condition's id.
    """

    chat_id: int
    message_id: int
    part: int
    """Which card of that message, where it holds a batch."""
    at: int
    by: str = OWNER
    """`owner`, `agent:NAME` or `llm:PROVIDER:MODEL`, in order of rank."""
    grade: Grade | None = None
    mark: Mark | None = None
    note: str = ""
    judged: Grade | None = None
    """The worst card's own reading at the time. A worse one reopens the ruling."""
    seen: tuple[Seen, ...] = ()
    """The worst card's wording comes first. Worse figures than these reopen the ruling."""
    worst: tuple[tuple[int, float], ...] = ()
    """The worst card's figures: slot, value."""
    worst_at: int = 0
    last_at: int = 0
    """When the newest card that it was made on was sent."""
    knew_history: bool = False
    """Nothing reads it. It stays because stored and exported rulings carry it."""
    title: str = ""
    """The condition's title at the time, for an archive that does not hold its cards."""
    headline: str = ""
    quote: str = ""
    next_step: str = ""
    covers: Covers = "unknown"
    judged_by: str = EMBEDDED
    """Whose reading `judged` was."""
    id: int | None = None

    @property
    def place(self) -> CardKey:
        return self.chat_id, self.message_id, self.part

    @property
    def rank(self) -> int:
        return 2 if self.by == OWNER else 1 if self.by.startswith(AGENT) else 0


class Judged(NamedTuple):
    """A card with the final word on it."""

    card: Card
    grade: Grade | None
    """None only if no judge could read it."""
    plausible: frozenset[Grade]
    confidence: float | None
    verdict: Verdict | None
    judge: str | None
    """Who gave the grade: `embedded`, `format`, `history` or the `by` of a ruling."""
    reason: str = ""
    """Why the grade is not simply the embedded judge's."""
    deserved: bool | None = False
    unread: bool | None = None
    pattern: Literal["loop", "narration"] | None = None
    """What its history showed it to be a part of."""
    weighed: float | None = None
    """The chance of `act`, where earlier cards have moved the judge's reading rather than overruled it."""
    adds: str = ""
    """Its words on a fault that the earlier cards of its episode did not tell of."""

    @property
    def as_read(self) -> bool:
        """Its grade comes from a reading of the card alone, by a local model or an LLM."""
        return self.card.reading is not None and self.judge == self.card.reading.judge

    @property
    def danger(self) -> float:
        """The chance that it deserved `act`."""
        if self.weighed is not None:
            return self.weighed
        reading = self.card.reading
        return reading.danger if reading and (self.as_read or not self.sure) else float(self.grade == "act")

    @property
    def sure(self) -> bool:
        return len(self.plausible) == 1

    @property
    def may_have_deserved(self) -> bool:
        """Whether it deserved to interrupt is unknown: it has no grade, or `act` is one of several plausible ones."""
        return self.grade is None or ("act" in self.plausible and not self.sure)

    @property
    def place(self) -> CardKey:
        return self.card.place


@dataclass(frozen=True, slots=True)
class Episode:
    """One run of a fault."""

    firings: tuple[Judged, ...]
    ending: Ending | None
    """None while it is open."""
    ended_at: int | None
    answered: bool
    """The owner replied or reacted to one of its cards."""

    @property
    def started_at(self) -> int:
        return self.firings[0].card.at

    @property
    def last_at(self) -> int:
        return self.firings[-1].card.at

    @property
    def is_act(self) -> bool:
        return any(firing.grade == "act" for firing in self.firings)

    @property
    def healed(self) -> bool:
        return self.ending in ("recovered", "succeeded", "fixed")


@dataclass(frozen=True, slots=True)
class Movement:
    """The figure of a repeating fault that moved most, as the cards wrote it."""

    start: str
    end: str


@dataclass(frozen=True, slots=True)
class Condition:
    """One recurring thing. Its claim, grade and verdict describe its cards in the window."""

    id: str
    title: str
    source: Source
    cards: tuple[Judged, ...]
    """Those in the window and scope, oldest first; never empty."""
    episodes: tuple[Episode, ...]
    """Those that touch the window, with their earlier cards too. A routine report has none."""
    lead: Judged
    """The card that speaks for the condition."""
    claimed: Claim
    grade: Grade | None
    verdict: Verdict | None
    state: Literal["frozen", "moving"] | None
    movement: Movement | None
    quote: str
    reason: str
    next_step: str
    link: str | None
    first_seen: int
    """Its first card in the loaded history, which reaches back before the window."""
    ruling: Ruling | None = None
    """The ruling that gives its grade, if one does."""
    marks: frozenset[Mark] = frozenset()
    reopened: bool = False
    needs_owner: bool = False
    """We would bet that its latest episode calls for action, and it is not known to be over."""
    in_doubt: bool = False
    """It may need the owner, but the judge cannot tell. Never true together with `needs_owner`."""
    danger: float = 0.0
    """The chance that it needs the owner now. Of two conditions in doubt, an audit lists the more dangerous first."""
