"""Messages of one run, seconds apart, are read together."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from audit.adjudication.regrade import regrade, reweigh
from audit.cards.runs import runs
from audit.conditions.narration import narration_in, signs_off
from audit.delivery.episodes import is_firing
from audit.model.cards import Card, Grade
from audit.model.conditions import HISTORY, Judged
from audit.text.phrases import clip, span

_LONGEST_QUOTE = 60
_MOST_PARTS = 4
"""A report may come in so many messages."""


def read_together(cards: Sequence[Judged]) -> list[Judged]:
    """The same cards, oldest first, with what the rest of its run says about each."""
    if not any(it.card.wording.status == "failed" or signs_off(it.card) for it in cards):
        return list(cards)
    by_card = {id(judged.card): judged for judged in cards}
    for run in runs(judged.card for judged in cards):
        if len(run) > 1:
            members = [by_card[id(card)] for card in run]
            by_card |= {id(judged.card): judged for judged in (*_narration(members), *_failed_afterwards(members))}
    return list(by_card.values())


def doubtful_narration(cards: Sequence[Judged]) -> list[Judged]:
    """The cards that read as `act` and were taken for narration. Silence tokens say nothing about them."""
    return [judged for judged in cards if judged.pattern == "narration" and "act" in judged.plausible]


def _narration(run: Sequence[Judged]) -> Iterator[Judged]:
    narration = set(map(id, narration_in([judged.card for judged in run])))
    for judged in run:
        if id(judged.card) in narration and judged.as_read:
            reason = f"It is narration: the same run ended in “{clip(run[-1].card.body, _LONGEST_QUOTE)}”."
            yield _excused(judged, "fyi", reason)._replace(pattern="narration")


def _failed_afterwards(run: Sequence[Judged]) -> Iterator[Judged]:
    """A runtime may mark a run as failed after the job has delivered. The work was done, so it is no outage."""
    delivered: deque[Card] = deque(maxlen=_MOST_PARTS)
    for judged in run:
        card = judged.card
        own = (it for it in reversed(delivered) if _is_report_of(it, card))
        if card.wording.status == "failed" and judged.as_read and (report := next(own, None)):
            reason = f"The job had delivered its report {span(card.at - report.at)} before, so it is no outage."
            yield _excused(judged, "watch", reason)
        if "fyi" in judged.plausible and not is_firing(judged):
            delivered.append(card)
        else:
            delivered.clear()


def _excused(judged: Judged, grade: Grade, reason: str) -> Judged:
    """No judge read the run as a whole, so what one graded `act` stays in doubt."""
    if judged.grade == "act":
        doubted = reweigh(judged, grade, judged.plausible, judged.danger, f"{reason} Alone, it reads as broken.")
        return doubted._replace(weighed=None)
    return regrade(judged, grade, HISTORY, reason)


def _is_report_of(report: Card, notice: Card) -> bool:
    """Where the runtime signs reports and failures alike, each run sends just one of them."""
    if report.source.job or report.wording.status or not notice.source.job:
        return False
    name, opening = notice.source.job.casefold(), report.body.partition("\n")[0].casefold()
    if notice.reading and notice.reading.plausible == {"act"}:
        # A card that only mentions the job may have announced the run, so against a fatal error it takes a title.
        return bool(re.match(rf"\W*{re.escape(name)}", opening))
    return report.job == notice.job or name in opening
