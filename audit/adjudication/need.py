"""Whether a condition needs its owner now: yes where we would bet on it, and in doubt where it only may."""

from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from audit.adjudication.outcomes import DOUBT_FROM, Outcomes, is_report
from audit.cards.formats import is_tool_failure
from audit.cards.runs import LONGEST_PAUSE
from audit.conditions.sides import FAULTS
from audit.delivery.episodes import is_all_clear, is_firing
from audit.model.cards import READERS
from audit.model.conditions import Episode, Judged
from audit.model.time import DAY

_LIKELY_FROM = 0.6
"""The chance of `act` from which a failed run is a bet, and any card is worth a finding, such as `unanswered`."""
_ALONE_FROM, _TOGETHER_FROM = 0.9, 0.65
"""The chance of `act` from which we bet on a local model's reading of one report, and on the mean of two runs."""
_UNCONFIRMED = "The judge may have misread it, and no other run settles that."


class Need(NamedTuple):
    cards: Sequence[Judged] = ()
    """Those that may call for action, and that nothing has ended."""
    danger: float = 0.0
    is_bet: bool = False
    why_not: str = ""
    """What keeps it in doubt, where its lead card does not show that."""
    is_unconfirmed: bool = False
    """The judge is sure, but may have misread, so the owner should read it before fixing anything."""


def need_of(cards: Sequence[Judged], episodes: Sequence[Episode], outcomes: Outcomes, fixed_at: int) -> Need:
    """A doubtful card that was graded harmless opens no episode, but it ends as a fault would."""

    def is_open(judged: Judged) -> bool:
        return judged.card.at > fixed_at and not is_all_clear(judged) and not outcomes.sure.after(judged.card)

    unhealed = list(takewhile(lambda episode: not episode.healed, reversed(episodes)))
    firings = unhealed[0].firings if unhealed else ()
    since = (it for it in takewhile(is_open, reversed(cards)) if not is_firing(it))
    pressing = [it for it in (*firings, *since) if "act" in it.plausible or it.danger >= DOUBT_FROM]
    if not pressing:
        return Need()
    danger = max(judged.danger for judged in pressing)
    # A fault that comes back after a silence is borne out by what it said before.
    alarms = [it for episode in reversed(unhealed) for it in episode.firings if it.grade == "act"]
    bets = list(filter(is_bet, alarms)) or _failed_again(alarms)
    if alarms and all(map(_is_thin, bets)):
        if _are_borne_out(alarms, outcomes) and (bets or _is_plain_fault(firings[-1])):
            bets = alarms
        elif bets:
            return Need(pressing, danger, why_not=_UNCONFIRMED, is_unconfirmed=True)
    if not (bets and unhealed[0].is_act):
        can_wait = not any("act" in judged.plausible for judged in pressing)
        return Need(pressing, danger, why_not=f"The chance that it cannot wait is {danger:.0%}." if can_wait else "")
    if why_not := outcomes.against(bets, firings[-1].card, cards):
        return Need(pressing, danger * DOUBT_FROM, why_not=why_not)
    return Need(pressing, danger, is_bet=True)


def _failed_again(alarms: Sequence[Judged]) -> list[Judged]:
    """An error that is back a day later, with no success between, has not passed. Its job may run only weekly."""
    failures = [it for it in alarms if it.card.wording.status == "failed"]
    return failures if failures and failures[-1].card.at - failures[0].card.at > DAY else []


def _is_thin(bet: Judged) -> bool:
    """A local model may take an aside in a report, or one failed tool call, for the outcome of the run.

    It sees no banner, so that is a witness.
    """
    may_be_aside = is_report(bet.card) or is_tool_failure(bet.card.text)
    return may_be_aside and bet.card.claimed != "critical" and bet.judge in READERS and bet.danger < _ALONE_FROM


def _is_plain_fault(judged: Judged) -> bool:
    """Only its urgency may be in doubt. A card that could be harmless is no likelier a fault for being repeated."""
    return judged.grade == "act" and judged.plausible <= FAULTS


def _are_borne_out(alarms: Sequence[Judged], outcomes: Outcomes) -> bool:
    """Whether two runs, with no success between them, both tell of a fault that is unlikely to wait."""
    faults = list(filter(_is_plain_fault, (*alarms, *outcomes.alarms_before(alarms[-1].card))))
    if not faults:
        return False
    worst = max(faults, key=attrgetter("danger"))
    others = (it for it in faults if abs(it.card.at - worst.card.at) > LONGEST_PAUSE)
    return any(worst.danger + it.danger >= 2 * _TOGETHER_FROM for it in others)


def is_bet(judged: Judged) -> bool:
    """Where a card states that a run failed or an alert fires, it is a real fault, and only its urgency is in doubt.

    But most failed runs that a local model finds only somewhat urgent are passing errors.
    """
    status, is_local = judged.card.wording.status, judged.judge in READERS or judged.weighed is not None
    may_pass = status == "failed" and is_local and judged.danger < _LIKELY_FROM
    return judged.grade == "act" and (judged.sure or (bool(status) and not may_pass))


def is_likely_act(judged: Judged) -> bool:
    return is_bet(judged) or (judged.grade == "act" and judged.danger >= _LIKELY_FROM)
