"""What machines report, and what a judge reads in it."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from audit.model.history import Chat, RoomKey

Claim = Literal["critical", "warning", "routine"]
Grade = Literal["act", "watch", "fyi", "resolved"]
Verdict = Literal["right", "overstated", "understated", "unsure"]
Trait = Literal["silence", "chatter"]
Side = Literal["fault", "report"]
Status = Literal["firing", "failed", "disabled", "resolved", "restart"]
"""What a card's own shape states: an alert is active, a run failed, its runtime switched the job off, it is over, or
the sender restarted."""

EMBEDDED, DEEP = "embedded", "deep"
READERS = (EMBEDDED, DEEP)
"""The local models. A grade by either is the card's own reading, not a ruling on it."""

GRADES: tuple[Grade, ...] = ("act", "watch", "fyi", "resolved")
CLAIMS: tuple[Claim, ...] = ("critical", "warning", "routine")
SEVERITY: dict[Grade | None, int] = {"act": 3, "watch": 2, "fyi": 1, "resolved": 0, None: -1}
LOUDNESS: dict[Claim, int] = {"critical": 2, "warning": 1, "routine": 0}
FITTING_CLAIM: dict[Grade, Claim] = {"act": "critical", "watch": "warning", "fyi": "routine", "resolved": "routine"}


class Notice(NamedTuple):
    """One outcome as its text states it, before it is tied to a sender or a time."""

    text: str
    body: str
    """The text without wrapper, banner or severity field. It is all that a judge sees."""
    claimed: Claim = "routine"
    format: str | None = None
    job: str = ""
    """The job, monitor or rule that the card names."""
    job_id: str = ""
    """What identifies the job across renames, where the format has that."""
    subject: str | None = None
    """Set where the format itself says what the card is about: the same job and subject are one condition.

    It is empty in a follow-up that leaves out which of the job's subjects it means.
    """
    status: Status | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """What produces cards: a sender, and within it a job, monitor or rule where the card names one."""

    id: int
    sender_id: int
    sender: str
    job: str = ""
    format: str | None = None

    @property
    def name(self) -> str:
        return f"{self.job} ({self.sender})" if self.job else self.sender


@dataclass(frozen=True, slots=True)
class Wording:
    """Cards of a source that differ only in figures, dates and ids.

    One template has several wordings if its cards are partly faults and partly healthy, or name no job and are in
    several rooms.
    """

    id: int
    source: Source
    subject: str | None
    status: Status | None
    template: str
    condition: str | None = None
    why: str = ""
    """Why the wording belongs to its condition."""
    inferred_job: str | None = None
    side: Side | None = None
    """None while no card of it is surely a fault or surely healthy."""
    room: RoomKey | None = None
    """Set where its template's cards are told apart by room."""

    @property
    def job(self) -> str | None:
        """A key that is equal for wordings of one job, named or inferred. None where the job is not known."""
        return job_key(self.source) if self.source.job else self.inferred_job


def job_key(source: Source) -> str:
    return f"source {source.id}"


@dataclass(frozen=True, slots=True)
class Reading:
    """A local model's reading of one body."""

    grade: Grade
    confidence: float
    plausible: frozenset[Grade]
    """The grades that the judge cannot rule out, `grade` among them."""
    line: int = 0
    """The index in `body.splitlines()` of the line that weighed most."""
    trait: Trait | None = None
    danger: float = 0.0
    """The chance of `act`, whatever the grade."""
    judge: str = EMBEDDED
    """Which of the READERS made it."""

    def given(self, status: Status | None) -> "Reading":
        """What its tool states is a fact: a firing alert is no recovery, and a disabled job cannot heal by itself."""
        if status == "disabled":
            return replace(self, grade="act", confidence=1.0, plausible=frozenset({"act"}), trait=None, danger=1.0)
        if status != "firing" or "resolved" not in self.plausible:
            return self
        if self.grade == "resolved":
            return replace(self, grade="watch", confidence=1 / 3, plausible=frozenset(GRADES) - {"resolved"})
        return replace(self, plausible=self.plausible - {"resolved"})

    def speaking_for(self, parts: Iterable["Reading"]) -> "Reading":
        """As the worst part of a text. What may be worse in any other part stays plausible."""
        worse = {grade for it in parts for grade in it.plausible if SEVERITY[grade] > SEVERITY[self.grade]}
        return replace(self, plausible=self.plausible | worse)


RECOVERY = Reading("resolved", 1.0, frozenset({"resolved"}))
"""A known format's own "resolved" field is a fact, and needs no judge."""

CardKey = tuple[int, int, int]
"""A card's chat, first message and part."""


class Card(NamedTuple):
    """One outcome that a machine reported unasked. Secrets in its text are already masked."""

    room: RoomKey
    message_ids: tuple[int, ...]
    at: int
    text: str
    body: str
    claimed: Claim
    wording: Wording
    figures: tuple[float, ...]
    """The values of the template's numeric slots, in order."""
    occurrence: int | None
    """The count of repeats that the card itself carries."""
    reading: Reading | None
    silent: bool | None = None
    deleted: bool = False
    part: int = 0
    """Its place in a message that holds a batch."""

    @property
    def chat_id(self) -> int:
        return self.room.chat_id

    @property
    def topic_id(self) -> int:
        return self.room.topic_id

    @property
    def place(self) -> CardKey:
        return self.room.chat_id, self.message_ids[0], self.part

    @property
    def source(self) -> Source:
        return self.wording.source

    @property
    def job(self) -> str | None:
        return self.wording.job

    @property
    def quote(self) -> str:
        """The line that weighed most, verbatim."""
        return line_of(self.body, self.reading)

    def link_in(self, chat: Chat) -> str | None:
        return chat.link(self.topic_id, self.message_ids[0])

    def is_among(self, messages: Container[tuple[int, int]]) -> bool:
        """Whether any of its messages is one of these, given as chat id and message id."""
        return any((self.chat_id, id) in messages for id in self.message_ids)


def line_of(body: str, reading: Reading | None) -> str:
    lines = body.splitlines() or [""]
    return lines[min(reading.line, len(lines) - 1) if reading else 0].strip()


@cache
def verdict_of(claimed: Claim, plausible: frozenset[Grade]) -> Verdict:
    """Claimed against deserved urgency; `unsure` where the plausible grades would give different answers."""
    verdicts = {_verdict(claimed, grade) for grade in plausible}
    return verdicts.pop() if len(verdicts) == 1 else "unsure"


def _verdict(claimed: Claim, grade: Grade) -> Verdict:
    if LOUDNESS[claimed] > LOUDNESS[FITTING_CLAIM[grade]]:
        return "overstated"
    return "understated" if grade == "act" and claimed != "critical" else "right"
