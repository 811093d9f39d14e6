"""Whether a condition needs its owner now: yes where we would bet on it, and in doubt where it only may."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from audit.delivery.episodes import Successes, is_all_clear, is_firing
from audit.model.conditions import Episode, Judged

_BET_FROM = 0.6
"""The chance of `act` from which a condition is listed."""


class Need(NamedTuple):
    cards: Sequence[Judged] = ()
    """Those that may call for action, and that nothing has ended."""
    danger: float = 0.0
    is_bet: bool = False


def need_of(cards: Sequence[Judged], episodes: Sequence[Episode], successes: Successes, fixed_at: int) -> Need:
    """A doubtful card that was graded harmless opens no episode, but it ends as a fault would."""

    def is_open(judged: Judged) -> bool:
        return judged.card.at > fixed_at and not is_all_clear(judged) and not successes.after(judged.card)

    firings = episodes[-1].firings if episodes and not episodes[-1].healed else ()
    since = takewhile(is_open, reversed(cards))
    pressing = [it for it in (*firings, *(it for it in since if not is_firing(it))) if "act" in it.plausible]
    if not pressing:
        return Need()
    return Need(pressing, max(judged.danger for judged in pressing), any(map(is_bet, pressing)))


def is_bet(judged: Judged) -> bool:
    return judged.grade == "act" and (judged.sure or judged.danger >= _BET_FROM)
