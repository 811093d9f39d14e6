"""How a job's other runs went. Only a sure success ends a fault, but a likely one is reason not to bet on it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import takewhile
from operator import attrgetter

from audit.cards.formats import is_failed_run
from audit.cards.runs import LONGEST_PAUSE
from audit.delivery.episodes import Successes, is_all_clear
from audit.model.cards import Card
from audit.model.conditions import OWNER, Judged
from audit.model.history import RoomKey
from audit.model.time import MINUTE

DOUBT_FROM = 0.25
"""From this chance of `act`, a fault that was graded `watch` may not wait, and a report is no likely success."""
_LONGEST_ALERT = 200
"""A text this short says one thing. A longer one is an account of its run."""
_WINDING_UP = 3 * MINUTE
"""How long after its report a run may still be marked as failed."""
_AT = attrgetter("card.at")


class Outcomes:
    def __init__(self, cards: Collection[Judged]) -> None:
        self.sure = Successes(cards)
        likely = (it for it in cards if not it.sure and _is_likely_well(it))
        self._likely = Successes(it._replace(plausible=it.plausible - {"act", "watch"}) for it in likely)
        self._by_job: dict[str | None, list[Judged]] = defaultdict(list)
        self._unsigned: dict[tuple[int, RoomKey], list[Judged]] = defaultdict(list)
        self._namesakes: dict[tuple[int, str, RoomKey], set[str | None]] = defaultdict(set)
        self._last_reported: dict[str | None, int] = {}
        for judged in sorted(cards, key=_AT):
            card = judged.card
            if card.job:
                self._by_job[card.job].append(judged)
                if is_report(card) and judged.grade != "act":
                    self._last_reported[card.job] = card.at
            if card.source.format == "hermes" and card.source.job:
                self._namesakes[_name_of(card)].add(card.job)
            if not card.source.job:
                self._unsigned[card.source.sender_id, card.room].append(judged)

    def alarms_before(self, card: Card) -> list[Judged]:
        """Those that its job sent in a row before it, in whichever condition."""
        own = self._by_job[card.job]
        return list(takewhile(lambda it: it.grade == "act", reversed(own[: bisect_left(own, card.at, key=_AT)])))

    def cards_of(self, job: str) -> list[Card]:
        """Oldest first, in whichever condition."""
        return [judged.card for judged in self._by_job[job]]

    def against(self, bets: Sequence[Judged], last: Card, cards: Sequence[Judged]) -> str | None:
        """Why a fault whose latest firing is `last`, among its condition's `cards`, may well be over or no outage."""
        if last.wording.status == "disabled" or bets[-1].judge == OWNER:
            return None
        if self._likely.after(last):
            return "Its job has since sent what is most likely a success."
        if is_failed_run(last) and self._last_reported.get(last.job, 0) >= last.at + LONGEST_PAUSE:
            return "Its job has since run and sent a report."
        if self._was_replaced(last):
            return "A new job of the same name has since run well."
        if self._fails_after_reporting([it.card for it in cards if it.card.wording.status == "failed"]):
            return "Its failures come just after a report that may be its own."
        return None

    def _was_replaced(self, fault: Card) -> bool:
        """An agent may mend a Hermes job by making it anew, which gives it another id."""
        jobs = (self._by_job[job] for job in self._namesakes[_name_of(fault)])
        return any(own[0].card.at > fault.at and any(map(is_all_clear, own)) for own in jobs)

    def _fails_after_reporting(self, failures: Sequence[Card]) -> bool:
        """OpenClaw signs a failure and no report. Keeping in step hints at one job, but two may share a schedule."""
        if len(failures) < 2:
            return False
        earlier, last = failures[-2:]
        if not last.source.job or (last.reading and last.reading.plausible == {"act"}):
            return False
        report = self._report_before(last)
        if not (report and self._report_before(earlier)) or report.at < earlier.at:
            return False
        between = (it for it in self._by_job[report.job] if earlier.at < it.card.at < last.at - _WINDING_UP)
        return not any(between)

    def _report_before(self, failure: Card) -> Card | None:
        room = self._unsigned[failure.source.sender_id, failure.room]
        start, end = (bisect_left(room, at, key=_AT) for at in (failure.at - _WINDING_UP, failure.at + 1))
        return room[end - 1].card if start < end and _is_likely_well(room[end - 1]) else None


def is_report(card: Card) -> bool:
    return len(card.body) > _LONGEST_ALERT and not card.wording.status


def _name_of(card: Card) -> tuple[int, str, RoomKey]:
    return card.source.sender_id, card.source.job, card.room


def _is_likely_well(judged: Judged) -> bool:
    return judged.grade in ("fyi", "resolved") and judged.danger < DOUBT_FROM
