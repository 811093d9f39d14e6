"""Reading what was asked first. Somebody is waiting, perhaps at night, and a first pull brings months of cards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from time import process_time
from typing import NamedTuple

from audit.archive.readings import Readable
from audit.conditions.readings import grade_in_haste
from audit.judge import ModelUnavailable
from audit.model.audit import Gap
from audit.model.cards import Card, Source, Wording
from audit.model.time import Window
from audit.pipeline import Auditor
from audit.text.phrases import count, moment

GRADING_SECONDS = 2.0
"""Of CPU, to find and grade cards. Starting up, loading the models and grouping take the rest of five."""
DEEP_SECONDS = 15


class Backlog(NamedTuple):
    """The cards that there was no time to grade."""

    cards: int
    newest: int
    lanes: Counter[tuple[int, str]]

    def gap(self, window: Window) -> Gap:
        return Gap(
            None,
            f"To answer at once, {count(self.cards, 'card')} up to {moment(self.newest, window)} "
            "went ungraded, so faults may be missing or look younger than they are. "
            "Ask again to read on, or run `forum-audit report`.",
        )

    def of(self, source: Source) -> int:
        return self.lanes[_lane(source)]


def read_first(
    auditor: Auditor, window: Window, recent: int, asked: Sequence[Card] = (), seconds: float = GRADING_SECONDS
) -> tuple[Backlog | None, list[Gap]]:
    """Prepare a window as far as the time allows: first the cards `asked` about, and those since `recent`."""
    archive, period = auditor.archive, auditor.with_history(window)
    started = process_time()
    auditor.read_messages(period)
    seconds = max(seconds / 2, seconds - (process_time() - started))
    wordings = archive.cards.wordings()
    order = partial(_by_urgency, wordings=wordings, recent=recent, asked=asked)
    try:
        left = grade_in_haste(archive, auditor.judges.embedded, period, order, seconds)
    except ModelUnavailable:
        left = []  # preparing says so, and an LLM may read without it
    if not left:
        return None, auditor.prepare(window)
    lanes = Counter(_lane(wordings[card.wording_id].source) for card in left)
    backlog = Backlog(len(left), max(card.at for card in left), lanes)
    # A stronger judge gets what was asked, and no more.
    since, until = (asked[0].at, asked[0].at + 1) if asked else (max(recent, backlog.newest + 1), window.until)
    return backlog, auditor.read(replace(window, since=since, until=until))


def _by_urgency(
    newest_first: list[Readable], wordings: Mapping[int, Wording], recent: int, asked: Sequence[Card]
) -> list[Readable]:
    """Every job's newest card, then the other recent ones, then every job's second newest, and so on.

    So no fault is read without the success that ended it. The first asked card's own history takes every other turn.
    """
    newer: Counter[tuple[int, str]] = Counter()
    turn = {}
    for card in newest_first:
        lane = _lane(wordings[card.wording_id].source)
        turn[card.id] = min(newer[lane], 0.5) if card.at >= recent else newer[lane]
        newer[lane] += 1
    others = sorted(newest_first, key=lambda card: turn[card.id])
    if not asked:
        return others
    place = {(card.at, card.body): place for place, card in reversed(list(enumerate(asked)))}
    named = sorted((it for it in newest_first if (it.at, it.body) in place), key=lambda it: place[it.at, it.body])
    history = [it for it in newest_first if _lane(wordings[it.wording_id].source) == _lane(asked[0].source)]
    history.sort(key=lambda card: abs(card.at - asked[0].at))
    return list(dict.fromkeys(filter(None, chain(named, *zip_longest(history, others)))))


def _lane(source: Source) -> tuple[int, str]:
    """Cards that can end one another's faults. OpenClaw names a job when it fails, and not when it succeeds."""
    return source.sender_id, "" if source.format == "openclaw" else source.job
