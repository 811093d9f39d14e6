"""The exam by which a judge earns its rank: alarms told calmly, and routine told loudly."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from audit.model.cards import Grade, Reading
from audit.text.phrases import count

PASS_MARK = 0.85


class ExamCard(NamedTuple):
    job: str
    grades: list[Grade]
    text: str


@dataclass(frozen=True, slots=True)
class ExamScore:
    right: int
    cards: int
    buried: int
    """Alarms for which it ruled `act` out. One fails the exam."""
    alarms: int
    unanswered: int = 0

    @property
    def passed(self) -> bool:
        return not self.buried and self.right >= PASS_MARK * self.cards

    def __str__(self) -> str:
        right = f"{self.right} of {self.cards} cards right"
        if self.unanswered:
            return f"{right}, no usable answer for {self.unanswered}, {count(self.buried, 'alarm')} played down"
        return f"{right}, {self.buried} of {count(self.alarms, 'alarm')} missed"


@cache
def exam_cards() -> list[ExamCard]:
    paper = tomllib.loads(files("audit.judge").joinpath("exam.toml").read_text("utf-8"))
    return [ExamCard(**card) for card in paper["cards"]]


def mark(readings: Sequence[Reading | None]) -> ExamScore:
    """One reading for each card of the exam. A card with none is wrong, but buries nothing."""
    pairs = list(zip(exam_cards(), readings, strict=True))
    alarms = [reading for card, reading in pairs if card.grades == ["act"]]
    return ExamScore(
        right=sum(reading.grade in card.grades for card, reading in pairs if reading),
        cards=len(pairs),
        buried=sum("act" not in reading.plausible for reading in alarms if reading),
        alarms=len(alarms),
        unanswered=sum(reading is None for reading in readings),
    )
