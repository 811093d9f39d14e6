"""Grading loose texts, with no account and no history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from audit.cards import read_notices
from audit.cards.framing import loudest
from audit.cards.telling import quote_of
from audit.home.config import Markers
from audit.judge.deep import SecondReader
from audit.model.cards import (
    EMBEDDED,
    RECOVERY,
    SEVERITY,
    Claim,
    Grade,
    Notice,
    Reading,
    Trait,
    Verdict,
    verdict_of,
)

_NO_MARKERS = Markers()


class Reader(Protocol):
    def read(self, bodies: Sequence[str]) -> list[Reading]: ...


@dataclass(frozen=True, slots=True)
class Graded:
    """The verdict on one text."""

    claimed: Claim
    grade: Grade
    confidence: float
    verdict: Verdict
    quote: str
    plausible: frozenset[Grade]
    trait: Trait | None = None
    judge: str = EMBEDDED


def grade_texts(
    texts: Sequence[str], judge: Reader, markers: Markers = _NO_MARKERS, deep: SecondReader | None = None
) -> list[Graded]:
    """A text that holds a batch of alerts takes their loudest claim, their worst grade and any worse doubt."""
    batches = [read_notices(text, markers) for text in texts]
    bodies = list({notice.body: None for batch in batches for notice in batch if notice.status != "resolved"})
    readings = dict(zip(bodies, judge.read(bodies), strict=True))

    def reading_of(notice: Notice) -> Reading:
        first = RECOVERY if notice.status == "resolved" else readings[notice.body].given(notice.status)
        return deep.reread(notice.body, notice.status, first) if deep else first

    graded = []
    for batch in batches:
        read = [(reading_of(notice), notice) for notice in batch]
        worst, notice = max(read, key=lambda it: (SEVERITY[it[0].grade], "act" in it[0].plausible, it[0].confidence))
        worst = worst.speaking_for(reading for reading, _ in read)
        claimed = loudest(notice.claimed for notice in batch)
        verdict = verdict_of(claimed, worst.plausible)
        quote = quote_of(notice.body, worst, worst.grade)
        graded.append(
            Graded(claimed, worst.grade, worst.confidence, verdict, quote, worst.plausible, worst.trait, worst.judge)
        )
    return graded
