"""Messages of one run, seconds apart, are read together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from audit.adjudication.regrade import regrade
from audit.cards.formats.silence import holds_token
from audit.cards.runs import runs
from audit.delivery.episodes import is_firing
from audit.model.cards import Card
from audit.model.conditions import HISTORY, Judged
from audit.text.phrases import clip, span

_LONGEST_TOKEN = 20


def read_together(cards: Sequence[Judged]) -> list[Judged]:
    """The same cards, oldest first, with what the rest of its run says about each."""
    if not any(it.card.wording.status == "failed" or _is_bare_token(it.card) for it in cards):
        return list(cards)
    by_card = {id(judged.card): judged for judged in cards}
    for run in runs(judged.card for judged in cards):
        if len(run) > 1:
            members = [by_card[id(card)] for card in run]
            by_card |= {id(judged.card): judged for judged in (*_narration(members), *_failed_afterwards(members))}
    return list(by_card.values())


def _narration(run: Sequence[Judged]) -> Iterator[Judged]:
    """An agent that signs off with its silence token has found nothing. That settles a doubt, not a plain fault."""
    token = run[-1].card
    if not _is_bare_token(token):
        return
    for judged in run[:-1]:
        card = judged.card
        if card.source != token.source or card.wording.status or not judged.as_read:
            continue
        if judged.plausible & {"fyi", "resolved"}:
            reason = f"It is narration: the same run ended in {clip(token.body, _LONGEST_TOKEN)}."
            yield regrade(judged, "fyi", HISTORY, reason)._replace(pattern="narration")


def _failed_afterwards(run: Sequence[Judged]) -> Iterator[Judged]:
    """A runtime may mark a run as failed after the job has delivered. The work was done, so it is no outage."""
    for report, notice in pairwise(run):
        if (
            notice.card.wording.status == "failed"
            and notice.as_read
            and "fyi" in report.plausible
            and not is_firing(report)
            and _is_report_of(report.card, notice.card)
        ):
            gap = span(notice.card.at - report.card.at)
            yield regrade(
                notice, "watch", HISTORY, f"The job had delivered its report {gap} before, so it is no outage."
            )


def _is_report_of(report: Card, notice: Card) -> bool:
    """Where the runtime signs reports and failures alike, each run sends just one of them."""
    if report.source.job or report.wording.status or not notice.source.job:
        return False
    return report.job == notice.job or notice.source.job.casefold() in report.body.partition("\n")[0].casefold()


def _is_bare_token(card: Card) -> bool:
    return len(card.body) <= _LONGEST_TOKEN and holds_token(card.body)
